#include "tables.h"

#include "sagent/copies/copies.h"

const CommandRow command_rows[] = {
    {"shell", command_shell, TAKES_THE_REST, "[BASH ARGS]",
     "Bash in this folder's running sandbox, or in a fresh one",
     .details = "It joins a sandbox of the same agent in the same folder. When your options ask for\n"
                "tighter confinement than that one has, it starts a fresh one."},
    {"status", command_status, TAKES_NOTHING, "[--json]", "What a run here would use",
     .flags = STRINGS("--json")},
    {"doctor", command_doctor, TAKES_NOTHING, "[--json]", "Check the set-up, with a fix for each finding",
     .details = "Exits with 1 when a check fails. The agent's own doctor is `-- doctor`.",
     .flags = STRINGS("--json")},
    {"config", command_config, TAKES_WORDS, "[list|get|set|unset|path]", "Show or change the settings",
     .details = "  config [list] [--json]             every setting, and where it comes from\n"
                "  config get KEY                     the requested value alone\n"
                "  config set [--project] KEY VALUE   for all folders, or with --project for this one\n"
                "  config unset [--project] KEY\n"
                "  config path                        the settings file\n"
                "  config example                     a file that lists every setting",
     .flags = STRINGS("--json", "--project"),
     .forms = STRINGS("list", "get KEY", "set KEY VALUE", "unset KEY", "path", "example")},
    {"init", command_init, TAKES_NOTHING, "", "Write a .sagent.conf from what this project has",
     .details =
         "It reads devcontainer.json, package lists and lock files, and names what it cannot carry over.",
     .sagent_only = true},
    {"trust", command_trust, TAKES_NOTHING, "[--revoke]", "Review and approve this project's .sagent.conf",
     .details = "It asks first. Without a terminal, set SAGENT_ASSUME_YES=1.\n"
                "--revoke withdraws the approval.",
     .flags = STRINGS("--revoke"), .sagent_only = true},
    {"tools", command_tools, TAKES_WORDS, "[list|enable|disable]", "Optional tools in the image",
     .details = "  tools [list] [--json]               every tool, and whether it is enabled\n"
                "  tools enable [--project] NAME...    a tool, a group, or all\n"
                "  tools disable [--project] NAME...",
     .flags = STRINGS("--json", "--project"), .forms = STRINGS("list", "enable TOOL...", "disable TOOL...")},
    {"agents", NULL, TAKES_NOTHING, "[--json]", "List the agents, built in and your own",
     .details = "`sagent NAME` runs one, with the same options and commands as any other.\n"
                "Describe your own in agents/NAME.json, beside the settings file.\n"
                "Exits with 1 when a description has a mistake, and names it.",
     .flags = STRINGS("--json"), .sagent_only = true},
    {"changes", command_changes, TAKES_WORDS, "[diff|undo|list|apply|...]",
     "Review, undo or take over what a run did",
     .details =
         "  changes [show] [RUN | COPY]          the paths that changed\n"
         "  changes diff [--stat] [RUN | COPY]   as a patch, or as a summary by file\n"
         "  changes steps [--json] [RUN]         its steps: each tool call that changed something\n"
         "  changes save [NAME]                  make a step by hand, to go back to\n"
         "  changes undo [RUN]                   restore them; this can be undone too\n"
         "  changes extract [RUN] -- PATH...     put their earlier versions in a new folder\n"
         "  changes list [--json]                earlier runs, and copies\n"
         "  changes accept                       put back what the guard took out\n"
         "  changes apply [--commits] [COPY]     merge a copy into this folder; exits with 1 on conflicts\n"
         "  changes discard [COPY]               drop a copy\n"
         "  changes restore [COPY]               bring back one that was applied or discarded\n"
         "show, diff, undo and apply take only some paths when those follow --.\n"
         "They take one step with --step N, and that step and all after it with --since N,\n"
         "except apply. With either, undo also works while the sandbox runs.\n"
         "--commits puts the copy's commits on the current branch.",
     .flags = STRINGS("--json", "--stat", "--commits", "--step", "--since"),
     .flags_with_value = STRINGS("--step", "--since"),
     .forms = STRINGS("show", "diff", "steps", "save", "undo", "extract", "list", "accept", "apply", "discard",
                      "restore")},
    {"network", command_network, TAKES_WORDS, "[log|allow|check]", "What was reached or refused; allow a host",
     .details =
         "  network [log] [--json]   this folder's connections through the gate\n"
         "  network allow HOST       allow it from now on, in running sandboxes too\n"
         "  network check HOST       what the policy would do, without connecting; exits with 1 if refused",
     .flags = STRINGS("--json"), .forms = STRINGS("log", "allow HOST", "check HOST")},
    {"ps", command_ps, TAKES_NOTHING, "[--json]", "List the sandboxes, and what each is doing",
     .flags = STRINGS("--json")},
    {"stop", command_stop, TAKES_WORDS, "[ID | --all]", "Stop this folder's sandboxes, one, or all",
     .flags = STRINGS("--all")},
    {"restart", command_restart, TAKES_WORDS, "[OPTIONS] [ID]",
     "Continue a run in a new sandbox, with more options",
     .details =
         "Run it in another terminal, as in `sagent restart --mount ~/lib`. The conversation goes on where\n"
         "it is, with its ports and its steps. The settings are read again.",
     .sagent_only = true},
    {"attach", command_attach, TAKES_WORDS, "[ID]", "Go back to a detached run",
     .details = "Ctrl+\\ detaches again.", .sagent_only = true},
    {"logs", command_logs, TAKES_WORDS, "[-f] [ID]", "A detached run's output, also after its end",
     .details = "-f follows it until the end. Once the run has ended, this exits with the run's status.",
     .flags = STRINGS("-f", "--follow"), .sagent_only = true},
    {"report", command_report, TAKES_WORDS, "[RUN]", "One page about what a run did",
     .details = "RUN is its number in this folder, or its id. Without one, it is this folder's latest.",
     .sagent_only = true},
    {"ports", command_ports, TAKES_WORDS, "[list|add|remove]", "Ports of a running sandbox",
     .details = "  ports [list] [--json] [ID]                    what listens inside, and what is forwarded\n"
                "  ports add [--host] [HOSTPORT:]PORT [ID]       reach it from this computer's loopback\n"
                "  ports remove [--host] [HOSTPORT:]PORT [ID]\n"
                "--host is the other direction: the sandbox reaches a server on this computer.",
     .flags = STRINGS("--json", "--host"), .forms = STRINGS("list", "add", "remove"), .sagent_only = true},
    {"update", command_update, TAKES_NOTHING, "[--force-rebuild]", "Put the latest agents in the image",
     .details = "--force-rebuild pulls the base image again and rebuilds everything.",
     .flags = STRINGS("--force-rebuild")},
    {"check-update", command_check_update, TAKES_NOTHING, "", "Say whether newer agents are out",
     .flags = NULL},
    {"volumes", command_volumes, TAKES_NOTHING, "[--json]", "The disk space that images and volumes take",
     .flags = STRINGS("--json")},
    {"projects", command_projects, TAKES_WORDS, "[list|remove|adopt]", "What is kept for each project",
     .details =
         "  projects [list] [--json]      each project's folders and volumes, with their sizes\n"
         "  projects remove [PATH | ID]   delete what is kept for a project, or for a folder that is gone\n"
         "  projects adopt PATH | ID      give this folder what a folder that is gone has left",
     .flags = STRINGS("--json"), .forms = STRINGS("list", "remove", "adopt"), .sagent_only = true},
    {"cleanup", command_cleanup, TAKES_NOTHING, "", "Remove old images and other leftovers",
     .details = "It asks before it deletes what is kept for folders that are gone."},
    {"build", command_build, TAKES_NOTHING, "", "Build the image, if it is not built", .alias = "--build"},
    {"dockerfile", command_dockerfile, TAKES_NOTHING, "", "Print the image's Dockerfile", .flags = NULL},
    {"reset", command_reset, TAKES_NOTHING, "", "Delete all volumes: sign-ins made inside, installed packages",
     .details = "It asks first. Without a terminal, set SAGENT_ASSUME_YES=1."},
    {"reset-caches", command_reset_caches, TAKES_NOTHING, "", "Delete only what npm, pip and apt keep",
     .details = "It asks first. Without a terminal, set SAGENT_ASSUME_YES=1."},
    {"install", command_install, TAKES_WORDS, "[DIR]", "Put sagent, sclaude and scodex in ~/.local/bin, or DIR",
     .details = "Another program with one of those names is kept beside them, as NAME.old."},
    {"completion", NULL, TAKES_WORDS, "bash|zsh|fish", "Print a shell's completion script",
     .details = "  eval \"$(sagent completion bash)\"   in ~/.bashrc\n"
                "  eval \"$(sagent completion zsh)\"    in ~/.zshrc, after compinit\n"
                "  sagent completion fish | source    in ~/.config/fish/config.fish",
     .forms = STRINGS("bash", "zsh", "fish")},
    {"complete", NULL, TAKES_WORDS, "-- WORD...", "What a command line's last word can become",
     .details = "The completion scripts call it.", .sagent_only = true},
    {"manual", NULL, TAKES_NOTHING, "", "Print the man page", .details = "To read it: sagent manual | man -l -",
     .sagent_only = true},
    {"version", command_version, TAKES_NOTHING, "[--json]", "Versions of sagent, the engine and the agents",
     .flags = STRINGS("--json"), .alias = "--version"},
    {"help", NULL, TAKES_WORDS, "[COMMAND]", "This help, or one command's", .alias = "--help",
     .forms = STRINGS("COMMAND")},
    {0},
};

const OptionRow option_rows[] = {
    {"--yolo", NULL, SETS_FIXED, SET_YOLO, "Turn the agent's permission prompts off (the default)", "1",
     .anywhere = true},
    {"--no-yolo", NULL, SETS_FIXED, SET_YOLO, "Leave them on", "0", .anywhere = true},
    {"--docker", NULL, SETS_FIXED, SET_DOCKER, "Allow nested containers (the default)", "1", .anywhere = true},
    {"--no-docker", NULL, SETS_FIXED, SET_DOCKER, "Do without them, and refuse namespaces and mounts", "0",
     .anywhere = true},
    {"--network", "MODE", SETS_VALUE, SET_NETWORK, "open, internet, allowlist or none", .fixed = NULL},
    {"--allow-host", "HOST", ADDS_ITEM, SET_NETWORK_ALLOW, "Add to the allowlist", .fixed = NULL},
    {"--read-only", NULL, SETS_FIXED, SET_READ_ONLY, "Mount this folder read-only", .fixed = "1"},
    {"--mount", "PATH[:rw]", ADDS_ITEM, SET_EXTRA_MOUNTS,
     "Mount another folder or a file, read-only unless :rw", .fixed = NULL},
    {"--env", "NAME[=VALUE]", ADDS_ITEM, SET_ENV, "Pass a variable in", .fixed = NULL},
    {"--publish", "[HOST:]PORT", ADDS_ITEM, SET_PORTS, "Reach a server inside from this computer's loopback",
     .fixed = NULL},
    {"--host-port", "PORT", ADDS_ITEM, SET_HOST_PORTS, "Reach a server on this computer's loopback from inside",
     .fixed = NULL},
    {"--gpus", "all|N,...", SETS_VALUE, SET_GPUS, "Pass GPUs in, through CDI", .fixed = NULL},
    {"--detach", NULL, IS_DETACHED, .summary = "Start in the background, and print the run's id"},
    {"--copy", NULL, NAMES_COPY, .summary = "Work on a private copy; --copy=NAME names it",
     .fixed = DEFAULT_COPY},
    {"--set", "KEY=VALUE", SETS_ANY, .summary = "Change any setting for this run"},
    {"--dry-run", NULL, IS_DRY_RUN, .summary = "Print the engine's command, and start nothing"},
    {0},
};

const CommandRow *command_named(const char *word)
{
    for (const CommandRow *row = command_rows; row->name; row++)
        if (str_eq(row->name, word) || str_eq(row->alias, word))
            return row;
    return NULL;
}

const CommandRow *command_for(const Agent *agent, const char *word)
{
    const CommandRow *row = command_named(word);
    return row && row->sagent_only && agent ? NULL : row;
}

const OptionRow *option_named(const char *word)
{
    for (const OptionRow *row = option_rows; row->name; row++)
        if (str_eq(row->name, str_before(word, "=")))
            return row;
    return NULL;
}
