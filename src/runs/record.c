/* A run's record as a file. Its run folder, its log and its report each have one. */
#include <stddef.h>

#include "sagent/runs.h"

enum { RECORD_FORMAT = 3 /* 1 lacks what traces_check needs, and 2 the origin */ };

typedef enum { TEXT, NUMBER, SWITCH, TEXTS, OBJECT } Type;

#define MEMBER(name) #name, offsetof(RunRecord, name)
static const struct {
    const char *key;
    size_t offset;
    Type type;
    const char *fallback; /* for a text */
} members[] = {
    {MEMBER(container), TEXT, ""},
    {MEMBER(agent), TEXT, ""},
    {MEMBER(workspace), TEXT, ""},
    {MEMBER(origin), TEXT, NULL},
    {MEMBER(copy), TEXT, NULL},
    {MEMBER(command), TEXT, ""},
    {MEMBER(started), NUMBER, NULL},
    {MEMBER(started_ms), NUMBER, NULL},
    {MEMBER(pid), NUMBER, NULL},
    {MEMBER(is_shell), SWITCH, NULL},
    {"probe", offsetof(RunRecord, is_probe), SWITCH, NULL},
    {MEMBER(detached), SWITCH, NULL},
    {MEMBER(has_terminal), SWITCH, NULL},
    {MEMBER(keeps_terminal), SWITCH, NULL},
    {MEMBER(engine), TEXT, "docker"},
    {MEMBER(image), TEXT, ""},
    {MEMBER(podman_cli), SWITCH, NULL},
    {MEMBER(nested), SWITCH, NULL},
    {MEMBER(gate), TEXT, NULL},
    {MEMBER(gate_has_volume), SWITCH, NULL},
    {MEMBER(unrouted), SWITCH, NULL},
    {MEMBER(withheld), TEXTS, NULL},
    {MEMBER(writable), TEXTS, NULL},
    {MEMBER(shared_folders), TEXTS, NULL},
    {MEMBER(mount_points), TEXTS, NULL},
    {MEMBER(root_helper), TEXTS, NULL},
    {MEMBER(confinement), OBJECT, NULL},
    {MEMBER(confined), TEXTS, NULL},
    {MEMBER(secrets), TEXTS, NULL},
    {MEMBER(checkpoint), NUMBER, NULL},
    {MEMBER(ended_ms), NUMBER, NULL},
    {MEMBER(ending), TEXT, ""},
    {MEMBER(summary), TEXT, ""},
    {MEMBER(conversation), TEXT, NULL},
};

RunRecord run_record_read(const char *path)
{
    const Json *parsed = json_parse(file_text(path));
    const Json *json = json_number(parsed, "format", 1) <= RECORD_FORMAT ? parsed : NULL;
    RunRecord record = {.is_read = json != NULL};
    EACH_IN_ARRAY (member, members) {
        void *value = (char *)&record + member->offset;
        if (member->type == TEXT)
            *(const char **)value = json_string(json, member->key, member->fallback);
        else if (member->type == NUMBER)
            *(int64_t *)value = json_number(json, member->key, 0);
        else if (member->type == SWITCH)
            *(bool *)value = json_true(json, member->key);
        else if (member->type == TEXTS)
            *(StrVec *)value = json_strings(json, member->key);
        else
            *(const Json **)value = json_at(json, member->key);
    }
    record.origin = record.origin ? record.origin : record.workspace;
    return record;
}

bool run_record_write(const RunRecord *record, const char *path, Error *err)
{
    Json *json = json_object();
    json_set_number(json, "format", RECORD_FORMAT);
    EACH_IN_ARRAY (member, members) {
        const void *value = (const char *)record + member->offset;
        if (member->type == TEXT)
            json_set_string(json, member->key, *(const char *const *)value);
        else if (member->type == NUMBER)
            json_set_number(json, member->key, *(const int64_t *)value);
        else if (member->type == SWITCH)
            json_set_bool(json, member->key, *(const bool *)value);
        else if (member->type == TEXTS)
            json_set_strings(json, member->key, ((const StrVec *)value)->items);
        else if (*(const Json *const *)value)
            json_set(json, member->key, json_copy(*(const Json *const *)value));
    }
    const Buf text = buf_of(json_print(json));
    return file_write(path, &text, 0600, err);
}
