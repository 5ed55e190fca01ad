/* What of a sign-in can be lent. */
#include <sys/wait.h>

#include "internal.h"

static bool is_lasting(const Agent *agent, const Json *member)
{
    return member->string && cJSON_IsString(member) && *member->valuestring &&
           strings_have(agent->sign_in.lasting, member->string);
}

StrVec lasting_tokens(const Agent *agent, const Json *part)
{
    StrVec tokens = {0};
    EACH_JSON (member, part) {
        if (is_lasting(agent, member))
            vec_push(&tokens, member->valuestring);
        vec_extend(&tokens, lasting_tokens(agent, member).items);
    }
    return tokens;
}

/* Some providers have a single token, which is stored under both names and sent with each request. */
static bool is_also_short_lived(const Agent *agent, const Json *object, const Json *lasting)
{
    EACH_JSON (member, object)
        if (!is_lasting(agent, member) && str_eq(cJSON_GetStringValue(member), lasting->valuestring))
            return true;
    return false;
}

/* Returns how many tokens it took out. */
static size_t withhold(const Agent *agent, Json *object)
{
    size_t count = 0;
    for (Json *member = object->child, *next = NULL; member; member = next) {
        next = member->next;
        count += withhold(agent, member);
        if (!is_lasting(agent, member) || is_also_short_lived(agent, object, member))
            continue;
        count++;
        if (agent->sign_in.stand_in)
            json_set_string(object, strf("%s", member->string), agent->sign_in.stand_in);
        else
            cJSON_DetachItemViaPointer(object, member);
    }
    return count;
}

Json *offer_of(const Agent *agent, const Json *content)
{
    const SignInLayout layout = layout_of(agent);
    Json *offer = json_object(), *parts = json_child(offer, "parts"), *expires = json_child(offer, "expires");
    EACH_JSON (part, sign_in_split(&layout, content)) {
        if (!sign_in_mark(&layout, part))
            continue;
        Json *lent = json_set(parts, part->string, json_copy(part));
        if (withhold(agent, lent) > 0 && sign_in_is_agents(part))
            json_set_number(expires, part->string, sign_in_time(part, agent->sign_in.expiry));
    }
    return offer;
}

static bool has_key(const Agent *agent, const Json *account)
{
    return agent->sign_in.state_key && *json_string(account, agent->sign_in.state_key, "");
}

bool offer_signs_in(const Agent *agent, const Json *offer)
{
    EACH_JSON (part, json_at(offer, "parts"))
        if (sign_in_is_agents(part))
            return true;
    return has_key(agent, json_at(offer, "account"));
}

StrVec renewal_command(const Agent *agent)
{
    StrVec command = {0};
    vec_push(&command, agent->name);
    vec_extend(&command, agent->sign_in.renew.arguments);
    return command;
}

const char *renewal_input(const Agent *agent)
{
    return agent->sign_in.renew.input ? strf("%s\n", strings_join(agent->sign_in.renew.input, "\n")) : "";
}
