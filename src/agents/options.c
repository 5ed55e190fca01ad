/* Finding the options that sagent cares about among an agent's arguments. */
#include <string.h>

#include "sagent/agents/agents.h"

const AgentOption *agent_option_named(const Agent *agent, const char *name)
{
    for (const AgentOption *option = agent->options; option && option->names; option++)
        if (strings_have(option->names, name))
            return option;
    return NULL;
}

/* How much of a word is the option's name: "--model=x" and "-mx" carry their values with them. */
static size_t name_length(const char *word)
{
    return word[0] != '-' || !word[1] ? 0 : word[1] == '-' ? strcspn(word, "=") : 2;
}

static void add_use(OptionUses *uses, OptionUse use, const char *word)
{
    const char *values = word + use.offset;
    if (!use.option->splits_at_commas || !strchr(values, ',')) {
        use.value = values;
        PUSH(uses, use);
        return;
    }
    use.value = str_before(values, ",");
    PUSH(uses, use);
    use.offset += strlen(use.value) + 1;
    add_use(uses, use, word);
}

OptionUses agent_option_uses(const Agent *agent, const StrVec *args)
{
    OptionUses uses = {0};
    for (size_t i = 0; i < args->len && !str_eq(args->items[i], "--"); i++) {
        const char *word = args->items[i], *name = str_copy(word, name_length(word));
        const char *rest = word + strlen(name);
        const AgentOption *option = agent_option_named(agent, name);
        if (!option)
            continue;
        if (option->takes == VALUES_NONE) {
            PUSH(&uses, (OptionUse){option, name, .index = i});
        } else if (*rest) {
            add_use(&uses, (OptionUse){option, name, .index = i, .offset = strlen(name) + (*rest == '=')},
                    word);
        } else if (i + 1 < args->len) {
            do {
                i++;
                add_use(&uses, (OptionUse){option, name, .index = i}, args->items[i]);
            } while (option->takes == VALUES_MANY && i + 1 < args->len && args->items[i + 1][0] != '-');
        }
    }
    return uses;
}

bool agent_text_sets_permissions(const Agent *agent, const char *text)
{
    EACH_STRING (key, agent->permission_keys)
        if (strstr(text, *key))
            return true;
    return false;
}

bool agent_asks_for_checks(const Agent *agent, const StrVec *args)
{
    const OptionUses uses = agent_option_uses(agent, args);
    EACH (use, &uses)
        if (use->option->permissions == PERMISSIONS_CHOSEN ||
            (use->option->permissions == PERMISSIONS_IN_VALUE &&
             agent_text_sets_permissions(agent, use->value)))
            return true;
    return false;
}

StrVec agent_resume_args(const Agent *agent, const StrVec *args, const char *conversation)
{
    StrVec resumed = {0};
    const OptionUses uses = agent_option_uses(agent, args);
    vec_add(&resumed, agent->resume_word, conversation);
    EACH (use, &uses)
        if (use->option->lasts)
            vec_add(&resumed, use->name, use->value);
    return resumed;
}
