/* The man page, from the command, option and settings tables. */
#include <stdio.h>

#include "tables.h"

/* Text that roff prints as it is, wherever its lines begin. */
static const char *plain(const char *text)
{
    const char *escaped = str_replace(str_replace(text, "\\", "\\e"), "-", "\\-");
    escaped = str_replace(str_replace(escaped, "`", "\\(ga"), "'", "\\(aq");
    return strf("\\&%s", str_replace(str_replace(escaped, "~", "\\(ti"), "\n.", "\n\\&."));
}

static void entry(const char *name, const char *rest, const char *text)
{
    printf(".TP\n\\fB%s\\fR%s\n%s.\n", plain(name), rest && *rest ? strf(" %s", plain(rest)) : "", plain(text));
}

static void print_introduction(void)
{
    puts(".TH SAGENT 1 \"\" \"sagent " SAGENT_VERSION "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME");
    fputs("sagent", stdout);
    EACH (agent, agents_built_in())
        if (agent->wrapper)
            printf(", %s", agent->wrapper);
    puts(" \\- run a coding agent in a hardened container\n.SH SYNOPSIS");
    EACH (agent, agents_built_in())
        printf(".B %s\n[OPTIONS] [\\-\\-] [ARGS]\n.br\n", agent->command);
    puts(".B sagent\n[OPTIONS] COMMAND\n.SH DESCRIPTION\n"
         "The agent runs in a Docker or Podman container that holds the current folder and little else.");
    EACH (agent, agents_built_in())
        printf("\\fB%s\\fR%s runs %s.\n", agent->command,
               agent->wrapper ? strf(", or \\fBsagent %s\\fR,", agent->name) : "", agent->title);
    puts(".PP\nA command is recognised only as the first argument that is not one of the options below.\n"
         "Everything else goes to the agent unchanged, and so does all that follows \\fB\\-\\-\\fR.");
}

static void print_commands(void)
{
    puts(".SH COMMANDS");
    for (const CommandRow *row = command_rows; row->name; row++) {
        entry(row->sagent_only ? strf("sagent %s", row->name) : row->name, row->usage, row->summary);
        const StrVec lines = str_split(row->details ? row->details : "", "\n");
        /* An indented line is a row of a table: a form, then what it does. */
        EACH (line, &lines) {
            const StrVec cells = str_split(str_replace(*line, "  ", "\t"), "\t");
            if (**line != ' ')
                puts(plain(*line));
            else
                printf(".RS\n.TP\n%s\n%s\n.RE\n", plain(str_trim(cells.items[0])),
                       plain(str_trim(strings_join(cells.items + 1, " "))));
        }
    }
}

static void print_settings(void)
{
    puts(
        ".SH SETTINGS\n"
        "Lines of KEY = VALUE. Later wins: the default, the top of the file, the agent's section such as [sclaude],\n"
        "[project PATH], the environment (SAGENT_ names only), an option. Lists add up.");
    EACH_IN_ARRAY (setting, settings_table)
        entry(setting->name, *setting->fallback ? strf("= %s", setting->fallback) : NULL,
              setting->choices ? strf("%s (%s)", setting->help, strings_join(setting->choices, ", "))
                               : setting->help);
}

static void print_reference(void)
{
    puts(".SH ENVIRONMENT");
    entry("SAGENT_CONFIG_FILE", NULL, "Another settings file");
    entry("SAGENT_ASSUME_YES=1", NULL, "Answer yes to sagent's questions");
    entry("SAGENT_DEBUG=1", NULL, "Log each child command with its duration, without secret values");
    entry("NO_COLOR", NULL, "No colour");
    puts(".SH FILES");
    entry("~/.config/sagent/sagent.conf", NULL, "The settings; under XDG_CONFIG_HOME when that is set");
    entry("~/.config/sagent/agents/NAME.json", NULL, "An agent of your own, which `sagent NAME` runs");
    entry("~/.local/state/sagent/build.log", NULL, "The log of the last image build");
    puts(".SH EXIT STATUS\nWhen the agent ran, its own, or 128 plus the signal that ended it. Otherwise:");
    entry(strf("%d", EXIT_CHECK_FAILED), NULL, "A check failed");
    entry(strf("%d", EXIT_USAGE), NULL, "Bad usage or bad settings in a command. Nothing was changed");
    entry(strf("%d", EXIT_REFUSED), NULL, "A launch was refused or failed, or the engine or a build failed");
    puts(".SH SEE ALSO\n.BR docker (1),\n.BR podman (1)");
}

int command_manual(const Invocation *call)
{
    (void)call;
    print_introduction();
    print_commands();
    puts(".SH OPTIONS");
    for (const OptionRow *row = option_rows; row->name; row++)
        entry(row->name, row->argument, row->summary);
    print_settings();
    print_reference();
    return 0;
}
