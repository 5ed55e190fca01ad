#include "sagent/sys/report.h"
#include "tables.h"

static void heading(const char *text)
{
    printf("\n%s\n", styled(stdout, STYLE_BOLD, text));
}

static void print_overview(void)
{
    puts("Run a coding agent in a hardened container, on the current folder.");
    heading("Usage");
    const Agents agents = runnable_agents();
    EACH (agent, &agents)
        printf("  %-15s [OPTIONS] [--] [ARGS]   %s, with ARGS as its own%s\n", agent->command, agent->title,
               agent->wrapper ? strf("; also `sagent %s`", agent->name) : "");
    printf("  %-15s [OPTIONS] COMMAND\n", report_name());
    heading("Commands");
    for (const CommandRow *row = command_rows; row->name; row++)
        if (!row->sagent_only || str_eq(report_name(), "sagent"))
            printf("  %-22s %s\n", row->name, row->summary);
    heading("Options");
    for (const OptionRow *row = option_rows; row->name; row++)
        printf("  %-22s %s\n", strf("%s %s", row->name, row->argument ? row->argument : ""), row->summary);
    printf("\n`%s help COMMAND` says more. The agent's own help is `sclaude -- --help`.\n", report_name());
}

static void print_settings(void)
{
    heading("Settings");
    EACH_IN_ARRAY (setting, settings_table)
        printf("  %-30s %s%s\n", setting->name, setting->help,
               setting->choices ? strf(" (%s)", strings_join(setting->choices, ", ")) : "");
}

int command_help(const Invocation *call)
{
    Error err = {0};
    const char *topic = call->args.len > 0 ? call->args.items[0] : NULL;
    if (!topic || word_is_agent(topic)) {
        print_overview();
        return 0;
    }
    const CommandRow *row = command_named(topic);
    if (!row) {
        fail_unknown_command(topic, &err);
        return exit_with(EXIT_USAGE, &err);
    }
    const char *program = row->sagent_only ? "sagent" : report_name();
    printf("%s\n\n%s.\n", str_trim(strf("usage: %s %s %s", program, row->name, row->usage)), row->summary);
    if (row->details)
        printf("\n%s\n", row->details);
    if (row->run == command_config)
        print_settings();
    return 0;
}
