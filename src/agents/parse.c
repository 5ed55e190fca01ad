/* A description's text to an Agent, by the tables of format.c. Each error names the key. */
#include <string.h>

#include "format.h"
#include "sagent/base/json.h"
#include "sagent/base/text.h"

/* One object of the description, and the struct that it fills. */
typedef struct {
    const Field *fields;
    char *target;
    const char *place; /* "", or such as "setup.keys[2]." */
    bool is_built_in;
} Record;

static bool read_record(const Record *record, const Json *object, Error *err);

static bool read_text(const Field *field, const Json *value, const char *key, const char **text, Error *err)
{
    *text = cJSON_GetStringValue(value);
    if (!*text || !**text)
        return fail(err, "%s: it must be a text that is not empty\nput one in double quotes", key);
    if (!str_eq(text_escape(*text), *text))
        return fail(err, "%s: \"%s\" is not plain text\ntake out its control characters", key,
                    text_excerpt(*text));
    return !field->shape || field->shape->fits(*text) ||
           fail(err, "%s: \"%s\" is not %s\n%s", key, text_excerpt(*text), field->shape->what,
                field->shape->fix);
}

typedef bool Reader(const Record *record, const Field *field, const Json *value, const char *key, Error *err);

static bool store(const Record *record, const Field *field, const void *value, size_t size)
{
    memcpy(record->target + field->offset, value, size);
    return true;
}

static bool read_one_text(const Record *record, const Field *field, const Json *value, const char *key,
                          Error *err)
{
    const char *text = NULL;
    return read_text(field, value, key, &text, err) && store(record, field, &text, sizeof text);
}

static bool read_texts(const Record *record, const Field *field, const Json *value, const char *key, Error *err)
{
    StrVec texts = {0};
    if (!cJSON_IsArray(value))
        return fail(err, "%s: it must be a list of texts\nwrite it as [\"one\", \"two\"]", key);
    EACH_JSON (item, value) {
        const char *text = NULL;
        if (!read_text(field, item, key, &text, err))
            return false;
        vec_push(&texts, text);
    }
    return store(record, field, &texts.items, sizeof texts.items);
}

static bool read_switch(const Record *record, const Field *field, const Json *value, const char *key,
                        Error *err)
{
    const bool on = cJSON_IsTrue(value);
    return cJSON_IsBool(value) ? store(record, field, &on, sizeof on)
                               : fail(err, "%s: it must be true or false\nwrite that without quotes", key);
}

static bool read_seconds(const Record *record, const Field *field, const Json *value, const char *key,
                         Error *err)
{
    enum { DAY = 24 * 60 * 60 };
    const double number = cJSON_GetNumberValue(value);
    const int seconds = number >= 0 && number <= (double)DAY ? (int)number : -1;
    return seconds >= 0
               ? store(record, field, &seconds, sizeof seconds)
               : fail(err, "%s: it must be a number of seconds\nwrite one from 0 to %d, without quotes", key,
                      DAY);
}

static bool read_choice(const Record *record, const Field *field, const Json *value, const char *key,
                        Error *err)
{
    for (int number = 0; field->choices[number]; number++)
        if (str_eq(field->choices[number], cJSON_GetStringValue(value)))
            return store(record, field, &number, sizeof number);
    return fail(err, "%s: %s is not one of its choices\nuse %s", key, text_excerpt(json_print_compact(value)),
                strings_join(field->choices, ", "));
}

/* A zeroed row ends them. */
static bool read_rows(const Record *record, const Field *field, const Json *value, const char *key, Error *err)
{
    if (!cJSON_IsArray(value))
        return fail(err, "%s: it must be a list of objects\nwrite it as [{...}, {...}]", key);
    char *rows = pool_alloc(((size_t)cJSON_GetArraySize(value) + 1) * field->row_size);
    size_t count = 0;
    EACH_JSON (item, value) {
        const Record row = {field->row, rows + count * field->row_size, strf("%s[%zu].", key, count),
                            record->is_built_in};
        if (!cJSON_IsObject(item))
            return fail(err, "%s[%zu]: it must be an object\nwrite it as {...}", key, count);
        if (!read_record(&row, item, err))
            return false;
        count++;
    }
    return store(record, field, &rows, sizeof rows);
}

/* The keys that the object at `within`, such as "" or "sign_in.", may have. */
static StrVec keys_within(const Record *record, const char *within)
{
    StrVec keys = {0};
    for (const Field *field = record->fields; field->key; field++)
        if (str_starts(field->key, within) && !field->is_built_in_only && field->type != FIELD_UNUSED)
            vec_push_once(&keys, str_before(field->key + strlen(within), "."));
    return keys;
}

static bool refuse_key(const Record *record, const char *within, const char *name, Error *err)
{
    const StrVec keys = keys_within(record, within);
    const char *near = text_nearest(name, keys.items);
    return fail(err, "%s%s%s: there is no such key\n%s", record->place, within, text_excerpt(name),
                near ? strf("did you mean %s?", near) : strf("use %s", strings_join(keys.items, ", ")));
}

/* The field with this key, or else the first in the object with this key. */
static const Field *field_at(const Record *record, const char *key)
{
    for (const Field *field = record->fields; field->key; field++) {
        const char *rest = str_after(field->key, key);
        if (rest && (!*rest || *rest == '.'))
            return field;
    }
    return NULL;
}

static bool read_members(const Record *record, const Json *object, const char *within, Error *err)
{
    static Reader *const readers[] = {
        [FIELD_TEXT] = read_one_text,   [FIELD_TEXTS] = read_texts,   [FIELD_SWITCH] = read_switch,
        [FIELD_SECONDS] = read_seconds, [FIELD_CHOICE] = read_choice, [FIELD_ROWS] = read_rows};
    EACH_JSON (value, object) {
        const char *key = strf("%s%s", within, value->string), *shown = strf("%s%s", record->place, key);
        const Field *field = strchr(value->string, '.') ? NULL : field_at(record, key);
        if (!field)
            return refuse_key(record, within, value->string, err);
        if (field->type == FIELD_UNUSED)
            continue;
        const bool is_group = !str_eq(field->key, key);
        if (json_member(object, value->string) != value)
            return fail(err, "%s: it is there twice\nkeep one", shown);
        if (is_group && !cJSON_IsObject(value))
            return fail(err, "%s: it must be an object\nwrite it as {...}", shown);
        if (!is_group && field->is_built_in_only && !record->is_built_in)
            return fail(err, "%s: only a built-in agent can have this key\ntake it out", shown);
        if (!(is_group ? read_members(record, value, strf("%s.", key), err)
                       : readers[field->type](record, field, value, shown, err)))
            return false;
    }
    return true;
}

/* An empty list says no more than a missing one. */
static bool has(const Json *object, const char *key)
{
    const Json *value = json_at(object, key);
    return value && (!cJSON_IsArray(value) || value->child);
}

static bool read_record(const Record *record, const Json *object, Error *err)
{
    if (!read_members(record, object, "", err))
        return false;
    for (const Field *field = record->fields; field->key; field++) {
        if (field->is_required && !has(object, field->key))
            return fail(err, "%s%s: it is missing\nadd it", record->place, field->key);
        if (field->needs && has(object, field->key) && !has(object, field->needs))
            return fail(err, "%s%s: it is missing, and %s needs it\nadd it", record->place, field->needs,
                        field->key);
    }
    return true;
}

static bool check_rows(const Agent *agent, Error *err)
{
    for (const AgentOption *option = agent->options; option && option->names; option++)
        if (option->takes == VALUES_NONE &&
            (option->path != PATH_NONE || option->permissions == PERMISSIONS_IN_VALUE ||
             option->model_url_key || option->profile_suffix))
            return fail(err,
                        "arguments.options[%td].takes: its other keys are about a value\nset it to one or many",
                        option - agent->options);
    for (const SetupKey *key = agent->setup.keys; key && key->path; key++) {
        const char *missing = key->kind == KEY_PROVIDER && !agent->setup.provider.url   ? "provider"
                              : key->kind == KEY_PLUGIN && !agent->setup.plugins.folder ? "plugins.folder"
                                                                                        : NULL;
        if (missing)
            return fail(err, "setup.%s: it is missing, and setup.keys[%td] needs it\nadd it", missing,
                        key - agent->setup.keys);
        if (str_only(key->path, "."))
            return fail(err, "setup.keys[%td].path: it names no key\nwrite keys joined by dots",
                        key - agent->setup.keys);
    }
    return true;
}

/* Every key gets its server, and the list is there even when it is empty. */
static const AgentKey *completed_keys(const Agent *agent)
{
    LIST_OF(AgentKey) keys = {0};
    for (const AgentKey *key = agent->keys; key && key->variable; key++)
        PUSH(&keys, (AgentKey){key->variable, key->header, key->scheme ? key->scheme : "",
                               key->server ? key->server : agent->server,
                               key->server ? key->server_variable : agent->server_variable});
    PUSH(&keys, (AgentKey){0});
    return keys.items;
}

/* A key that the broker can hold signs the agent in, whether or not the description repeats that. */
static const char *const *completed_key_variables(const Agent *agent)
{
    StrVec names = {0};
    vec_extend(&names, agent->key_variables);
    for (const AgentKey *key = agent->keys; key->variable; key++)
        vec_push_once(&names, key->variable);
    return names.items;
}

/* The home folder is shared, and its links lead here. So agents with the same folder have the same mount point,
 * each with its own volume. */
static const char *mount_for(const Agent *agent)
{
    EACH (other, agents_built_in())
        if (str_eq(other->host_folder, agent->host_folder))
            return other->config_mount;
    return agent->wrapper ? strf("/%s-config", agent->wrapper) : strf(AGENT_MOUNTS "/%s", agent->host_folder);
}

static void complete(Agent *agent)
{
    const char *wrapper = agent->wrapper;
    agent->title = agent->title ? agent->title : agent->name;
    agent->version = agent->version ? agent->version : "latest";
    agent->command = wrapper ? wrapper : strf("sagent %s", agent->name);
    agent->section = wrapper ? wrapper : agent->name;
    agent->config_volume =
        wrapper ? strf("%s-config", wrapper) : strf(AGENT_VOLUME_START "%s" AGENT_VOLUME_END, agent->name);
    agent->config_mount = mount_for(agent);
    agent->keys = completed_keys(agent);
    agent->key_variables = completed_key_variables(agent);
    StrVec folders = {0};
    vec_extend(&folders, agent->more_folders);
    vec_add(&folders, agent->sign_in.folder);
    agent->more_folders = folders.items;
    StrVec anywhere = {0}; /* as the guard matches them: in any folder, and in lower case */
    EACH_STRING (pattern, agent->acted_on)
        vec_push(&anywhere, strf("*/%s", str_lower(*pattern)));
    agent->acted_on = anywhere.items;
}

static bool refuse_syntax(const char *text, const char *end, Error *err)
{
    size_t line = 1;
    for (const char *c = text; end && c < end; c++)
        line += *c == '\n';
    return fail(
        err,
        "line %zu: it is not valid JSON\nlook there for a comment, a missing quote, or a comma too many or too few",
        line);
}

bool agent_parse(const char *text, Agent *agent, Error *err)
{
    const char *end = NULL;
    Json *json = cJSON_ParseWithOpts(text, &end, true);
    if (!json)
        return refuse_syntax(text, end, err);
    if (!cJSON_IsObject(json))
        return fail(err, "it must be one JSON object\nstart it with {\"format\": %d,", DESCRIPTION_FORMAT);
    /* First, because a later format has keys that this one lacks. */
    const Json *format = cJSON_DetachItemFromObjectCaseSensitive(json, "format");
    if (!format)
        return fail(err, "format: it is missing\nadd \"format\": %d", DESCRIPTION_FORMAT);
    if (cJSON_GetNumberValue(format) != (double)DESCRIPTION_FORMAT)
        return fail(err, "format: this sagent reads %d, not %s\nwrite \"format\": %d, or update sagent",
                    DESCRIPTION_FORMAT, text_excerpt(json_print_compact(format)), DESCRIPTION_FORMAT);
    if (!read_record(&(Record){agent_fields, (char *)agent, "", !agent->file}, json, err) ||
        !check_rows(agent, err))
        return false;
    complete(agent);
    return !agent->file || agent_check_collisions(agent, err);
}
