#include "sagent/base/members.h"

void members_read(const Member *members, size_t count, const Json *json, void *into)
{
    for (const Member *member = members; member < members + count; member++) {
        void *value = (char *)into + member->offset;
        Json *found = json_at(json, member->key);
        if (member->type == MEMBER_TEXT || member->type == MEMBER_OPTION)
            *(const char **)value = json_string(json, member->key, member->type == MEMBER_TEXT ? "" : NULL);
        else if (member->type == MEMBER_NUMBER)
            *(int64_t *)value = json_number(json, member->key, 0);
        else if (member->type == MEMBER_SWITCH)
            *(bool *)value = json_true(json, member->key);
        else if (member->type == MEMBER_TEXTS)
            *(StrVec *)value = json_strings(json, member->key);
        else
            *(Json **)value = found || member->type == MEMBER_JSON ? found : json_object();
    }
}

Json *members_write(const Member *members, size_t count, const void *from)
{
    Json *json = json_object();
    for (const Member *member = members; member < members + count; member++) {
        const void *value = (const char *)from + member->offset;
        if (member->type == MEMBER_TEXT || member->type == MEMBER_OPTION)
            json_set_string(json, member->key, *(const char *const *)value);
        else if (member->type == MEMBER_NUMBER)
            json_set_number(json, member->key, *(const int64_t *)value);
        else if (member->type == MEMBER_SWITCH)
            json_set_bool(json, member->key, *(const bool *)value);
        else if (member->type == MEMBER_TEXTS)
            json_set_strings(json, member->key, ((const StrVec *)value)->items);
        else if (*(const Json *const *)value)
            json_set(json, member->key, json_copy(*(const Json *const *)value));
    }
    return json;
}
