/* The variables, the terminal and the agent's command line. */
#include "world.h"

#include "sagent/base/sandbox.h"

#define NO_HINTS "DOCKER_CLI_HOOKS=false DOCKER_CLI_HINTS=false "

TEST(each_agent_gets_its_own_variables_by_name_alone)
{
    static const char *const names[] = {"claude", "codex"};
    static const char *const own[] = {
        "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_MODEL "
        "CLAUDE_CODE_OAUTH_TOKEN",
        "OPENAI_API_KEY CODEX_API_KEY OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT "
        "CODEX_ACCESS_TOKEN",
    };
    for (size_t agent = 0; agent < COUNT(names); agent++) {
        const StrVec passed = words_of(strf("%s GH_TOKEN TERM COLORTERM", own[agent]));
        const StrVec kept =
            words_of(strf("%s SSL_CERT_FILE NODE_EXTRA_CA_CERTS AWS_SECRET_ACCESS_KEY", own[1 - agent]));
        StrVec env = {0};
        EACH (name, &passed)
            vec_push(&env, strf("%s=host-value", *name));
        EACH (name, &kept)
            vec_push(&env, strf("%s=host-value", *name));
        World world = world_new();
        world.request.agent = agent_named(names[agent]);
        world.facts.env = env.items;
        const char *command = world_command_text(&world);
        EACH (name, &passed)
            assert_has(command, strf(" --env %s ", *name));
        EACH (name, &kept)
            assert_lacks(command, *name);
        assert_lacks(command, "host-value");
    }
}

TEST(the_users_values_travel_in_the_environment)
{
    World world = world_new();
    world.facts.env = STRINGS("FROM_HOST=host-value", "ANTHROPIC_API_KEY=");
    world_set(&world, SET_ENV, "FROM_HOST, NOT_SET, GIVEN=first-value, GIVEN=last-value");
    const char *text = world_command_text(&world);
    assert_has(text, " --env FROM_HOST ");
    assert_has(text, " --env GIVEN ");
    EACH_STRING (part, STRINGS("-value", "NOT_SET", "ANTHROPIC_API_KEY"))
        assert_lacks(text, *part);
    const Child command = world_command(&world);
    assert_text(joined(&command.env), NO_HINTS "GIVEN=last-value");
}

TEST(a_value_for_the_sandbox_does_not_steer_the_engine)
{
    EACH_STRING (name, STRINGS("DOCKER_HOST", "PATH", "LD_PRELOAD", "https_proxy", "XDG_RUNTIME_DIR")) {
        World world = world_new();
        world_set(&world, SET_ENV, strf("%s=x", *name));
        const Child command = world_command(&world);
        assert_text(joined(&command.env), strf(NO_HINTS VARIABLE_PREFIX "%s=x", *name));
    }
}

TEST(only_root_is_told_that_it_is_in_a_sandbox)
{
    World world = world_new();
    assert_lacks(world_command_text(&world), "IS_SANDBOX");
    world.facts.user.uid = 0;
    assert_has(world_command_text(&world), " IS_SANDBOX=1 ");
    assert_has(joined(&world.plan.notices), "running as root");
}

TEST(a_tty_needs_a_terminal_on_both_ends)
{
    static const struct {
        bool in, out, tty, interactive;
    } rows[] = {{true, true, true, true},
                {true, false, false, false},
                {false, true, false, true},
                {false, false, false, true}};
    EACH_IN_ARRAY (row, rows) {
        World world = world_new();
        world.facts.stdin_is_terminal = row->in;
        world.facts.stdout_is_terminal = row->out;
        const Child command = world_command(&world);
        assert_int_equal(strings_have(command.argv.items, "--tty"), row->tty);
        assert_int_equal(strings_have(command.argv.items, "--interactive"), row->interactive);
    }
}

TEST(the_yolo_flag_is_added_only_where_it_fits)
{
    static const struct {
        const char *agent;
        const char *args, *expected;
    } rows[] = {
        {"claude", "", "claude YOLO"},
        {"claude", "-p mcp", "claude YOLO -p mcp"},
        {"claude", "mcp list", "claude mcp list"},
        {"claude", "--permission-mode=plan", "claude --permission-mode=plan"},
        {"claude", "-p -- --permission-mode", "claude YOLO -p -- --permission-mode"},
        {"claude", "-c YOLO", "claude -c YOLO"},
        {"codex", "exec hi", "codex YOLO exec hi"},
        {"codex", "login", "codex login --device-auth"},
        {"claude", "self-hosted-runner setup", "claude self-hosted-runner setup"},
        {"claude", "-c x mcp", "claude YOLO -c x mcp"},
        {"claude", "mcp login a", "claude mcp login a"},
        {"codex", "execpolicy check", "codex execpolicy check"},
        {"codex", "-c a=1 --enable=b login -c c=2", "codex -c a=1 --enable=b login -c c=2 --device-auth"},
        {"codex", "login status", "codex login status"},
        {"codex", "mcp login -- a", "codex mcp login --no-browser -- a"},
        {"codex", "mcp -c a=1 login a", "codex mcp -c a=1 login --no-browser a"},
        {"codex", "mcp login a --no-browser", "codex mcp login a --no-browser"},
        {"codex", "mcp get login", "codex mcp get login"},
        {"codex", "mcp -c", "codex mcp -c"},
        {"codex", "exec -s read-only", "codex exec -s read-only"},
    };
    EACH_IN_ARRAY (row, rows) {
        const Agent *agent = agent_named(row->agent);
        const StrVec args = words_of(str_replace(row->args, "YOLO", agent->yolo_flag));
        const StrVec command = agent_command(agent, &args, true, false);
        assert_text(str_replace(joined(&command), agent->yolo_flag, "YOLO"), row->expected);
    }
}
