/* What a command names, and which variables are an agent's. */
#include "unit.h"

#include "../../src/hoststate/survey.h"

static const char *spelled(Words words)
{
    StrVec parts = {0};
    EACH (word, &words)
        vec_push(&parts, strf("%c:%s", "psa"[word->role], str_replace(word->text, "/home/me", "~")));
    return joined(&parts);
}

TEST(a_command_line_names_programs_scripts_and_arguments)
{
    static const char *const rows[][2] = {
        {"/opt/bin/node ~/check.mjs --strict", "p:/opt/bin/node s:~/check.mjs a:--strict"},
        {"\"$HOME/my hooks/a\" '$HOME' ${HOME:-/x}/b\\ c", "p:~/my hooks/a a:$HOME a:~/b c"},
        {"A=1 env -i B=2 timeout 5 python3 /s", "p:python3 s:/s"},
        {"jq -r .x | grep -q y && exit 2 || true", "p:jq a:-r a:.x p:grep a:-q a:y p:exit a:2 p:true"},
        {"a >>~/log 2>&1 </dev/null; b &>/x", "p:a p:b"},
        {"bash -lc 'cd /x; uv run ~/h.py --config=/c'", "p:bash p:cd a:/x p:uv a:run s:~/h.py a:/c"},
        {"echo \"$(cat ~/key)/x\" ~/b", "p:echo p:cat a:~/key a:~/b"},
        {"if [ -f /x ]; then . ~/env; fi # rm /y", "p:[ a:-f a:/x a:] p:. a:~/env p:fi"},
        {"$UNKNOWN/run /tmp/*.log", ""},
        {"a 'open", "p:a a:open"},
    };
    EACH_IN_ARRAY (row, rows)
        assert_text(spelled(words_of_script((*row)[0], STRINGS("HOME=/home/me"))), (*row)[1]);
}

TEST(a_list_of_words_is_not_split_again)
{
    StrVec argv = {0};
    vec_add(&argv, "/my programs/node", "${HOME}/a;b.js", "$HOME");
    assert_text(spelled(words_of_argv(&argv, STRINGS("HOME=/home/me"))),
                "p:/my programs/node s:~/a;b.js a:$HOME");
}

TEST(variables_enter_by_family)
{
    static const struct {
        const char *agent;
        VariableKind kind;
        const char *names;
    } rows[] = {
        {"claude", VARIABLE_PLAIN,
         "DISABLE_TELEMETRY DO_NOT_TRACK DISABLE_ERROR_REPORTING CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC "
         "ANTHROPIC_DEFAULT_OPUS_MODEL CLAUDE_CODE_MAX_OUTPUT_TOKENS MAX_THINKING_TOKENS CLAUDE_CODE_USE_FOUNDRY "
         "ANTHROPIC_FOUNDRY_RESOURCE VERTEX_REGION_CLAUDE_5_OPUS BASH_MAX_TIMEOUT_MS MCP_TOOL_TIMEOUT"},
        {"claude", VARIABLE_SECRET,
         "ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_CUSTOM_HEADERS OTEL_EXPORTER_OTLP_HEADERS MCP_CLIENT_SECRET "
         "CLAUDE_CODE_OAUTH_REFRESH_TOKEN CLAUDE_CODE_CLIENT_KEY_PASSPHRASE AWS_BEARER_TOKEN_BEDROCK"},
        {"claude", VARIABLE_FOREIGN,
         "CLAUDECODE CLAUDE_CODE_SESSION_ID CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_SSE_PORT CLAUDE_CONFIG_DIR "
         "CLAUDE_PROJECT_DIR DISABLE_AUTOUPDATER DISABLE_SPRING MCP_JIRA_TOKEN BASH_ENV OPENAI_API_KEY"},
        {"codex", VARIABLE_PLAIN, "DO_NOT_TRACK NEXT_TELEMETRY_DISABLED CODEX_OSS_BASE_URL OPENAI_PROJECT"},
        {"codex", VARIABLE_SECRET, "CODEX_ACCESS_TOKEN CODEX_GITHUB_PERSONAL_ACCESS_TOKEN"},
        {"codex", VARIABLE_FOREIGN, "CODEX_HOME CODEX_THREAD_ID CODEX_SANDBOX ANTHROPIC_MODEL"},
    };
    EACH_IN_ARRAY (row, rows) {
        const StrVec names = words_of(row->names);
        EACH (name, &names)
            assert_text(strf("%s %d", *name, agent_variable_kind(agent_named(row->agent), *name)),
                        strf("%s %d", *name, row->kind));
    }
}

static const char *without_secrets(const char *name, const char *text)
{
    const Agent *agent = agent_named(name);
    return json_print_compact(settings_adapted(settings_parse(text, agent), agent, true));
}

TEST(a_key_is_taken_out_but_not_the_name_of_its_variable)
{
    const char *settings = without_secrets(
        "opencode", "{\"provider\": {\"a\": {\"options\": {\"apiKey\": \"SECRET\"}}, // SECRET\n"
                    "\"b\": {\"options\": {\"apiKey\": \"{env:B_KEY}\"}},"
                    "\"c\": {\"options\": {\"apiKey\": \"{env:C_KEY}SECRET\"}}},"
                    "\"mcp\": {\"m\": {\"environment\": {\"A\": \"SECRET\"}}},}");
    assert_has(settings, "{env:B_KEY}");
    assert_lacks(settings, "SECRET");
}

TEST(only_the_choice_that_needs_a_sign_in_is_taken_out)
{
    assert_lacks(
        without_secrets("gemini", "{\"security\": {\"auth\": {\"selectedType\": \"oauth-personal\"}}}"),
        "oauth");
    assert_has(without_secrets("gemini", "{\"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\"}}}"),
               "api-key");
}

TEST(comments_are_read_only_for_an_agent_that_reads_them)
{
    const char *text = "{/* \" */ \"a\": \"//,}\\\\\", \"b\": [1, /**/ ], // }\n}";
    assert_text(json_print_compact(settings_parse(text, agent_named("gemini"))),
                "{\"a\":\"//,}\\\\\",\"b\":[1]}");
    assert_null(settings_parse(text, agent_named("claude")));
    assert_null(settings_parse("{/* unclosed }", agent_named("gemini")));
}
