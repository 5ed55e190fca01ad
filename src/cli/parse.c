/* Splitting the command line into our part and the agent's. */
#include <string.h>

#include "sagent/base/text.h"
#include "sagent/cli/cli.h"
#include "sagent/sys/report.h"
#include "tables.h"

typedef struct {
    const char *const *next;
    Invocation call;
    const CommandRow *command; /* NULL for the agent */
    Error err; /* the first mistake: parsing goes on, since the command decides the exit status */
} Parser;

#define complain(parser, ...) error_set((parser)->err.cause ? NULL : &(parser)->err, __VA_ARGS__)

static void apply_option(Parser *parser, const OptionRow *option, const char *value)
{
    Override entry = {settings_table[option->setting].name, value, option->name,
                      .is_item = option->effect == ADDS_ITEM};
    if (option->effect == IS_DRY_RUN || option->effect == IS_DETACHED) {
        *(option->effect == IS_DRY_RUN ? &parser->call.dry_run : &parser->call.detach) = true;
        return;
    }
    if (option->effect == NAMES_COPY) {
        parser->call.copy = value;
        return;
    }
    if (option->effect == SETS_ANY) {
        entry.key = str_trim(str_before(value, "="));
        if (!strchr(value, '=')) {
            complain(parser, "--set needs KEY=VALUE\nsuch as --set MEMORY_LIMIT=4g");
            return;
        }
        entry.value = strchr(value, '=') + 1;
    }
    PUSH(&parser->call.overrides, entry);
}

/* Consumes the next argument if it is one of our options. */
static bool take_option(Parser *parser)
{
    const char *word = *parser->next;
    const OptionRow *option = word ? option_named(word) : NULL;
    if (!option)
        return false;
    parser->next++;
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    if (!value && option->argument && *parser->next)
        value = *parser->next++;
    vec_add(&parser->call.options, word, strchr(word, '=') ? NULL : value);
    if (option->argument && !value)
        complain(parser, "%s needs a value\nusage: %s %s", option->name, option->name, option->argument);
    else if (!option->argument && value && option->effect != NAMES_COPY)
        complain(parser, "%s takes no value\nleave out the part from =", option->name);
    else
        apply_option(parser, option, value ? value : option->fixed);
    return true;
}

static void take_options(Parser *parser)
{
    while (take_option(parser))
        continue;
}

static void take_the_rest(Parser *parser)
{
    take_options(parser);
    bool ours = !str_eq(*parser->next, "--");
    parser->next += !ours;
    while (*parser->next) {
        const OptionRow *option = option_named(*parser->next);
        ours &= !str_eq(*parser->next, "--");
        if (ours && option && option->anywhere && str_eq(option->name, *parser->next))
            take_option(parser);
        else
            vec_push(&parser->call.args, *parser->next++);
    }
}

static void take_words(Parser *parser)
{
    const CommandRow *command = parser->command;
    for (take_options(parser); *parser->next; take_options(parser)) {
        const char *word = *parser->next++;
        if (str_eq(word, "--help") || str_eq(word, "-h")) {
            parser->call = (Invocation){.agent = parser->call.agent};
            vec_push(&parser->call.args, command->name);
            parser->command = command_named("help");
            return;
        }
        if (strings_have(command->flags_with_value, str_before(word, "="))) {
            if (!strchr(word, '=') && !*parser->next)
                complain(parser, "%s needs a value\n`%s help %s` explains it", word, report_name(),
                         command->name);
            else
                vec_push(&parser->call.flags, strchr(word, '=') ? word : strf("%s=%s", word, *parser->next++));
        } else if (strings_have(command->flags, word)) {
            vec_push(&parser->call.flags, word);
        } else if (command->takes == TAKES_NOTHING || (str_starts(word, "--") && word[2])) {
            const char *near = text_nearest(word, command->flags);
            complain(parser, "`%s` does not take \"%s\"\n%s", command->name, text_excerpt(word),
                     near ? strf("did you mean %s?", near)
                          : strf("usage: %s %s %s", report_name(), command->name, command->usage));
        } else if (str_eq(word, "--")) {
            vec_extend(&parser->call.args, parser->next - 1);
            return;
        } else {
            vec_push(&parser->call.args, word);
        }
    }
}

/* Returns false when the next word names an agent whose description is broken. */
static bool take_agent(Parser *parser)
{
    const char *word = *parser->next;
    if (!word_is_agent(word))
        return true;
    parser->call.agent = agent_named(word);
    if (!parser->call.agent && !agent_load(settings_agents_folder(), word, &parser->call.agent, &parser->err))
        return false;
    agents_use(parser->call.agent);
    parser->next++;
    take_options(parser);
    return true;
}

/* Returns false when the word after our options names neither a command nor anything to launch. */
static bool take_command(Parser *parser)
{
    const char *word = *parser->next;
    if (word && (parser->command = command_for(parser->call.agent, word))) {
        parser->next++;
    } else if (!parser->call.agent && word && !str_eq(word, "-h")) {
        return fail_unknown_command(word, parser->err.cause ? NULL : &parser->err);
    } else if (!parser->call.agent) {
        parser->command = command_named("help");
        parser->next += word != NULL;
    }
    return true;
}

static Command *function_of(const CommandRow *row)
{
    static const struct {
        const char *name;
        Command *run;
    } own[] = {{"agents", command_agents},
               {"help", command_help},
               {"completion", command_completion},
               {"complete", command_complete},
               {"manual", command_manual}};
    EACH_IN_ARRAY (each, own)
        if (str_eq(each->name, row->name))
            return each->run;
    return row->run;
}

int cli_run(const Agent *agent, const char *const *args)
{
    Parser parser = {.next = args, .call.agent = agent};
    take_options(&parser);
    if (!agent && !take_agent(&parser))
        return exit_with(EXIT_REFUSED, &parser.err);
    if (!take_command(&parser))
        return exit_with(EXIT_USAGE, &parser.err);
    if (!parser.call.agent)
        parser.call.agent = agent_default();

    const bool launches = !parser.command || parser.command->takes == TAKES_THE_REST;
    (launches ? take_the_rest : take_words)(&parser);
    if ((parser.call.dry_run || parser.call.detach) && !launches)
        complain(&parser, "%s is for running the agent or a shell\nleave it out",
                 parser.call.dry_run ? "--dry-run" : "--detach");
    if (parser.err.cause)
        return exit_with(launches ? EXIT_REFUSED : EXIT_USAGE, &parser.err);
    return (parser.command ? function_of(parser.command) : command_run)(&parser.call);
}
