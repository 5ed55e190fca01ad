#include "sagent/base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this, a double no longer holds every integer. */
#define LARGEST_EXACT 9007199254740992.0

static void leave_to_pool(void *block)
{
    (void)block;
}

__attribute__((constructor)) static void use_pool(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = pool_alloc, .free_fn = leave_to_pool});
}

Json *json_parse(const char *text)
{
    return cJSON_ParseWithOpts(text, NULL, true);
}

/* cJSON prints 15 digits when that is close enough, which would change a user's large integer. */
static Json *with_exact_numbers(Json *json)
{
    if (cJSON_IsNumber(json) && (json->valuedouble >= 1e15 || json->valuedouble <= -1e15) &&
        isfinite(json->valuedouble)) {
        const char *digits = strf("%.17g", json->valuedouble);
        json->type = cJSON_Raw;
        json->valuestring = str_copy(digits, strlen(digits));
    }
    for (Json *item = json ? json->child : NULL; item; item = item->next)
        with_exact_numbers(item);
    return json;
}

const char *json_print(const Json *json)
{
    return cJSON_Print(with_exact_numbers(json_copy(json)));
}

const char *json_print_compact(const Json *json)
{
    return cJSON_PrintUnformatted(with_exact_numbers(json_copy(json)));
}

Json *json_member(const Json *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

Json *json_at(const Json *json, const char *path)
{
    const StrVec keys = str_split(path, ".");
    Json *found = NULL;
    EACH (key, &keys)
        json = found = json_member(json, *key);
    return found;
}

const char *json_string(const Json *json, const char *path, const char *fallback)
{
    const char *text = cJSON_GetStringValue(json_at(json, path));
    return text ? text : fallback;
}

int64_t json_number(const Json *json, const char *path, int64_t fallback)
{
    const double number = cJSON_GetNumberValue(json_at(json, path)); /* NaN for any other type */
    return number >= -LARGEST_EXACT && number <= LARGEST_EXACT ? (int64_t)number : fallback;
}

bool json_true(const Json *json, const char *path)
{
    return cJSON_IsTrue(json_at(json, path));
}

StrVec json_strings(const Json *json, const char *path)
{
    StrVec strings = {0};
    const Json *array = json_at(json, path);
    EACH_JSON (item, array)
        if (cJSON_IsString(item))
            vec_push(&strings, item->valuestring);
    return strings;
}

bool json_has_any(const Json *json, const char *const *paths)
{
    EACH_STRING (path, paths)
        if (*json_string(json, *path, ""))
            return true;
    return false;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(const Json *const *)a)->string, (*(const Json *const *)b)->string);
}

JsonIndex json_index(const Json *object)
{
    JsonIndex index = {0};
    EACH_JSON (member, object)
        if (member->string)
            PUSH(&index, member);
    if (index.items)
        qsort(index.items, index.len, sizeof(const Json *), compare_keys);
    return index;
}

const Json *json_index_find(const JsonIndex *index, const char *key)
{
    const Json *wanted = &(Json){.string = str_copy(key, strlen(key))};
    const Json *const *found =
        index->items ? bsearch(&wanted, index->items, index->len, sizeof(const Json *), compare_keys) : NULL;
    return found ? *found : NULL;
}

Json *json_child(Json *object, const char *key)
{
    Json *child = json_member(object, key);
    return cJSON_IsObject(child) ? child : json_set(object, key, json_object());
}

Json *json_copy(const Json *json)
{
    return cJSON_Duplicate(json, true);
}

Json *json_object(void)
{
    return cJSON_CreateObject();
}

Json *json_array(void)
{
    return cJSON_CreateArray();
}

Json *json_set(Json *object, const char *key, Json *value)
{
    if (json_member(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
    return value;
}

Json *json_set_string(Json *object, const char *key, const char *value)
{
    return json_set(object, key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
}

Json *json_set_number(Json *object, const char *key, int64_t value)
{
    return json_set(object, key, cJSON_CreateNumber((double)value));
}

Json *json_set_bool(Json *object, const char *key, bool value)
{
    return json_set(object, key, cJSON_CreateBool(value));
}

Json *json_set_strings(Json *object, const char *key, const char *const *values)
{
    Json *array = json_array();
    EACH_STRING (value, values)
        cJSON_AddItemToArray(array, cJSON_CreateString(*value));
    return json_set(object, key, array);
}

Json *json_append_object(Json *array)
{
    Json *object = json_object();
    cJSON_AddItemToArray(array, object);
    return object;
}
