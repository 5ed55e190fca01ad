/* Shell completion. Each shell's script only asks `sagent complete`, which answers from the tables. */
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/settings/tools.h"
#include "sagent/sys/report.h"
#include "tables.h"

static const struct {
    const char *shell, *script;
} scripts[] = {
    {"bash", "_sagent() {\n"
             "    local line=${COMP_LINE:0:COMP_POINT} words word rest\n"
             "    read -ra words <<<\"$line\"\n"
             "    [[ $line != *' ' ]] || words+=('')\n"
             "    COMPREPLY=()\n"
             "    while IFS=$'\\t' read -r word rest; do\n"
             "        [[ $word != *= ]] || compopt -o nospace 2>/dev/null\n"
             "        [[ $line != *=* || $word == *= || $COMP_WORDBREAKS != *=* ]] || word=${word##*=}\n"
             "        COMPREPLY+=(\"$word\")\n"
             "    done < <(sagent complete -- \"${words[@]}\" 2>/dev/null)\n"
             "}\n"
             "complete -o default -F _sagent @NAMES@\n"},
    {"zsh", "#compdef @NAMES@\n"
            "_sagent() {\n"
            "    local -a found keys\n"
            "    found=(${(f)\"$(sagent complete -- \"${(@)words[1,CURRENT]}\" 2>/dev/null)\"})\n"
            "    (( $#found )) || { _files; return }\n"
            "    found=(${${found//:/\\\\:}/$'\\t'/:})\n"
            "    keys=(${(M)found:#[^:]#=:*})\n"
            "    found=(${found:|keys})\n"
            "    _describe sagent found -- keys -S ''\n"
            "}\n"
            "if [[ $funcstack[1] == _sagent ]]; then _sagent; else compdef _sagent @NAMES@; fi\n"},
    {"fish", "function __sagent_complete\n"
             "    set -l current (commandline -ct)\n"
             "    sagent complete -- (commandline -opc) \"$current\" 2>/dev/null | string match -e ''\n"
             "    or __fish_complete_path \"$current\"\n"
             "end\n"
             "for name in @NAMES@\n"
             "    complete -c $name -f -a '(__sagent_complete)'\n"
             "end\n"},
};

int command_completion(const Invocation *call)
{
    StrVec names = {0};
    vec_push(&names, "sagent");
    EACH (agent, agents_built_in())
        vec_add(&names, agent->wrapper);
    EACH_IN_ARRAY (entry, scripts) {
        if (call->args.len == 1 && str_eq(entry->shell, call->args.items[0])) {
            fputs(str_replace(entry->script, "@NAMES@", strings_join(names.items, " ")), stdout);
            return 0;
        }
    }
    Error err = {0};
    error_set(&err, "`completion` takes the name of a shell\nusage: %s completion %s", report_name(),
              command_named("completion")->usage);
    return exit_with(EXIT_USAGE, &err);
}

/* A command line up to the cursor. */
typedef struct {
    const Agent *agent;
    const CommandRow *command;
    const OptionRow *option; /* whose value is being typed */
    StrVec operands;
    const char *current;
    const char *lead; /* the part of `current` that is settled, such as "--network=" */
    StrVec offered;
} Line;

static void offer(Line *line, const char *word, const char *description)
{
    const char *whole = strf("%s%s", line->lead, word);
    if (!str_starts(whole, line->current) || strings_have(line->offered.items, whole))
        return;
    vec_push(&line->offered, whole);
    printf("%s%s%s\n", whole, description ? "\t" : "", description ? description : "");
}

static void offer_each(Line *line, const char *const *words)
{
    EACH_STRING (word, words)
        offer(line, *word, NULL);
}

static void offer_values(Line *line, const char *key)
{
    SettingId id = 0;
    if (setting_find(key, &id, NULL))
        offer_each(line, setting_suggestions(id).items);
}

static void offer_keys(Line *line, const char *suffix)
{
    EACH_IN_ARRAY (setting, settings_table)
        offer(line, strf("%s%s", setting->name, suffix), setting->help);
}

static void offer_commands(Line *line)
{
    for (const CommandRow *row = command_rows; row->name; row++)
        if (!row->sagent_only || !line->agent)
            offer(line, row->name, row->summary);
}

static void offer_option_values(Line *line)
{
    const char *typed = line->current + strlen(line->lead), *key = str_before(typed, "=");
    if (line->option->effect != SETS_ANY) {
        offer_values(line, settings_table[line->option->setting].name);
    } else if (!strchr(typed, '=')) {
        offer_keys(line, "=");
    } else {
        line->lead = strf("%s%s=", line->lead, key);
        offer_values(line, key);
    }
}

/* The part of a form that comes next, or NULL when the operands so far do not fit it. */
static const char *next_in_form(const char *form, const StrVec *operands)
{
    const StrVec parts = str_split(form, " ");
    for (size_t i = 0; i < parts.len; i++) {
        if (i == operands->len || str_ends(parts.items[i], "..."))
            return str_before(parts.items[i], ".");
        if (!str_eq(parts.items[i], str_upper(parts.items[i])) && !str_eq(parts.items[i], operands->items[i]))
            break;
    }
    return NULL;
}

static void offer_operands(Line *line)
{
    EACH_STRING (form, line->command->forms) {
        const char *next = next_in_form(*form, &line->operands);
        if (str_eq(next, "KEY"))
            offer_keys(line, "");
        else if (str_eq(next, "VALUE") && line->operands.len > 0)
            offer_values(line, line->operands.items[line->operands.len - 1]);
        else if (str_eq(next, "TOOL"))
            offer_each(line, tools_words().items);
        else if (str_eq(next, "COMMAND"))
            offer_commands(line);
        else if (next && !str_eq(next, str_upper(next)))
            offer(line, next, NULL);
    }
}

/* False once the rest of the line is the agent's or bash's. */
static bool read_word(Line *line, const char *word)
{
    const OptionRow *option = option_named(word);
    if (line->option) {
        line->option = NULL;
    } else if (option) {
        line->option = option->argument && !strchr(word, '=') ? option : NULL;
    } else if (line->command) {
        if (!strings_have(line->command->flags, word))
            vec_push(&line->operands, word);
        return line->command->takes != TAKES_THE_REST;
    } else if (!line->agent && word_is_agent(word)) {
        line->agent = agent_named(word);
        return line->agent || agent_load(settings_agents_folder(), word, &line->agent, NULL);
    } else {
        return (line->command = command_for(line->agent, word)) != NULL;
    }
    return true;
}

static void offer_all(Line *line)
{
    if (!line->option && strchr(line->current, '=') && (line->option = option_named(line->current)))
        line->lead = strf("%s=", line->option->name);
    if (line->option) {
        if (line->option->argument)
            offer_option_values(line);
    } else if (line->current[0] == '-') {
        offer_each(line, line->command ? line->command->flags : STRINGS("--help", "--version"));
        for (const OptionRow *row = option_rows; row->name; row++)
            offer(line, row->name, row->summary);
    } else if (line->command) {
        offer_operands(line);
    } else if (line->agent) {
        offer_commands(line);
    } else {
        offer_commands(line);
        const Agents agents = runnable_agents();
        EACH (agent, &agents)
            offer(line, agent->name, agent->title);
    }
}

int command_complete(const Invocation *call)
{
    const StrVec *args = &call->args;
    if (args->len < 3 || !str_eq(args->items[0], "--")) {
        Error err = {0};
        error_set(&err, "`complete` takes a command line\nusage: sagent complete %s",
                  command_named("complete")->usage);
        return exit_with(EXIT_USAGE, &err);
    }
    Line line = {.agent = agent_of_wrapper(path_name(args->items[1])),
                 .current = args->items[args->len - 1],
                 .lead = ""};
    for (size_t i = 2; i + 1 < args->len; i++)
        if (!read_word(&line, args->items[i]))
            return 0;
    offer_all(&line);
    return 0;
}
