/* cJSON, with its memory in the pool and lookups that are exact and tolerate missing values. */
#pragma once

#include <cJSON.h>

#include "sagent/base/str.h"

typedef cJSON Json;

/* Loops with `it` at each member of an object or array, of which NULL has none. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `it` is a name being declared
#define EACH_JSON(it, json) for (const Json *it = json_first(json); it; it = it->next)

static inline const Json *json_first(const Json *json)
{
    return json ? json->child : NULL;
}

/* NULL unless the whole text is one JSON value. */
Json *json_parse(const char *text);
const char *json_print(const Json *json);
const char *json_print_compact(const Json *json);

/* `path` is keys joined by dots. Each takes NULL, and gives NULL, the fallback or false for a
 * value that is missing or of another type. */
Json *json_at(const Json *json, const char *path);
const char *json_string(const Json *json, const char *path, const char *fallback);
int64_t json_number(const Json *json, const char *path, int64_t fallback);
bool json_true(const Json *json, const char *path);
StrVec json_strings(const Json *json, const char *path);

/* For a key that may itself hold dots. */
Json *json_member(const Json *object, const char *key);

/* Whether any of the paths leads to a string that is not empty. */
bool json_has_any(const Json *json, const char *const *paths);

/* An object's members in order of key: cJSON's own lookup is too slow for thousands. */
typedef LIST_OF(const Json *) JsonIndex;
JsonIndex json_index(const Json *object);
const Json *json_index_find(const JsonIndex *index, const char *key);

/* The object under this key, made if there is none. */
Json *json_child(Json *object, const char *key);
Json *json_copy(const Json *json);

Json *json_object(void);
Json *json_array(void);

/* These replace the key's value, and return the new one. A NULL string becomes null. */
Json *json_set(Json *object, const char *key, Json *value);
Json *json_set_string(Json *object, const char *key, const char *value);
Json *json_set_number(Json *object, const char *key, int64_t value);
Json *json_set_bool(Json *object, const char *key, bool value);
Json *json_set_strings(Json *object, const char *key, const char *const *values);

/* Appends a new object to the array, and returns it. */
Json *json_append_object(Json *array);
