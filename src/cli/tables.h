/* The commands and options. Parsing, help, completion and the man page all come from these tables. */
#pragma once

#include "sagent/commands/commands.h"

typedef enum {
    TAKES_NOTHING,
    TAKES_WORDS,    /* its own, with its flags and our options anywhere among them */
    TAKES_THE_REST, /* passed on, after our options */
} Takes;

typedef struct {
    const char *name;
    Command *run; /* NULL for those that read these tables themselves; parse.c has them */
    Takes takes;
    const char *usage, *summary;
    const char *details;
    const char *const *flags;
    const char *const *flags_with_value; /* among those */
    const char *alias;
    /* For completion: each form of its arguments, such as "set KEY VALUE". KEY, VALUE, TOOL and COMMAND
     * are filled in, any other word in capitals is a file's name, and "..." repeats the last. */
    const char *const *forms;
    bool sagent_only; /* under the other names the word is the agent's */
} CommandRow;

typedef enum { SETS_FIXED, SETS_VALUE, ADDS_ITEM, SETS_ANY, NAMES_COPY, IS_DRY_RUN, IS_DETACHED } OptionEffect;

typedef struct {
    const char *name;
    const char *argument; /* its name in help, or NULL for none */
    OptionEffect effect;
    SettingId setting;
    const char *summary;
    const char *fixed;
    bool anywhere; /* recognised among the agent's arguments too */
} OptionRow;

/* Each ends with a NULL name. */
extern const CommandRow command_rows[];
extern const OptionRow option_rows[];

/* NULL when there is none. */
const CommandRow *command_named(const char *word);
/* The same among the commands of one name: `agent` is NULL for `sagent`. */
const CommandRow *command_for(const Agent *agent, const char *word);
const OptionRow *option_named(const char *word);

/* Whether the word after `sagent` names an agent, even a broken one. A command of that name comes first. */
bool word_is_agent(const char *word);

/* Those that `sagent NAME` runs. */
Agents runnable_agents(void);

bool fail_unknown_command(const char *word, Error *err);

Command command_agents, command_help, command_completion, command_complete, command_manual;
