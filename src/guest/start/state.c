/* Merging the host's values into .claude.json. A value is applied when it has changed on the host
 * since it was last applied, so one that was changed or added inside stays. */
#include "sagent/base/hash.h"
#include "sagent/sys/file.h"
#include "start.h"

/* Kept in the file itself, so that the two are always replaced together. */
#define APPLIED_KEY "sagentApplied"

static const char *fingerprint(const Json *value)
{
    return value ? hash_short(json_print_compact(value)) : NULL;
}

static Json *descend(Json *json, const StrVec *keys)
{
    EACH (key, keys)
        json = json_child(json, *key);
    return json;
}

static void merge(Json *state, const Json *instruction)
{
    const StrVec at = json_strings(instruction, "at");
    const char *scope = strf("/%s", strings_join(at.items, "/"));
    const Json *values = json_at(instruction, "values");
    const Json *before = json_member(json_member(state, APPLIED_KEY), scope);
    if (!before && !values->child)
        return;
    Json *target = descend(state, &at), *applied = json_object();
    EACH_JSON (item, values) {
        if (!str_eq(cJSON_GetStringValue(json_member(before, item->string)), fingerprint(item)))
            json_set(target, item->string, json_copy(item));
        json_set_string(applied, item->string, fingerprint(item));
    }
    EACH_JSON (item, before)
        if (item->string && !json_member(values, item->string) &&
            str_eq(fingerprint(json_member(target, item->string)), item->valuestring))
            cJSON_DeleteItemFromObjectCaseSensitive(target, item->string);
    json_set(json_child(state, APPLIED_KEY), scope, applied);
}

bool state_merge(const Handover *handover, Error *err)
{
    const Json *merges = handover->state_merges;
    if (!merges)
        return true;
    AUTO_FD lock = config_lock(handover);
    const char *path = config_path(handover, handover->state_file), *text = file_text(path);
    Json *state = *str_trim(text) ? json_parse(text) : json_object();
    if (!cJSON_IsObject(state))
        return fail(err, "%s is not valid JSON\nthe agent will offer to repair it", path);
    const char *before = json_print(state);
    EACH_JSON (instruction, merges)
        merge(state, instruction);
    const Buf after = buf_of(json_print(state));
    return str_eq(before, after.data) || file_write(path, &after, 0600, err);
}
