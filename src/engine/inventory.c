/* What the engine holds of ours: containers and images. */
#include <stdlib.h>
#include <string.h>

#include "call.h"
#include "sagent/base/text.h"

/* Something may vanish between the list and the look, so a partial answer is taken too. */
static bool inspect_listed(const Engine *engine, Child *list, const char *kind, Json **details, Error *err)
{
    StrVec names = {0};
    *details = NULL;
    if (!engine_lines(list, &names, err))
        return false;
    if (names.len == 0)
        return true;
    Child inspect = engine_call(engine, kind, "inspect");
    EACH (name, &names)
        vec_push_once(&inspect.argv, *name);
    const bool whole = child_run(&inspect, err);
    *details = json_parse(buf_text(&inspect.out));
    return cJSON_IsArray(*details) ||
           (whole && fail(err, "%s's reply to `inspect` is not JSON", engine->title));
}

static const char *label_of(const Json *details, const char *name)
{
    const char *value = cJSON_GetStringValue(json_member(json_at(details, "Config.Labels"), name));
    return value ? value : "";
}

bool engine_sandboxes(const Engine *engine, Sandboxes *sandboxes, Error *err)
{
    Json *all = NULL;
    Child list = engine_call(engine, "ps", "--quiet", "--filter", "label=" LABEL_ROLE "=sandbox");
    if (!inspect_listed(engine, &list, "container", &all, err))
        return false;
    EACH_JSON (details, all) {
        const char *name = json_string(details, "Name", "");
        PUSH(sandboxes,
             (Sandbox){.id = json_string(details, "Id", ""),
                       .name = name + (*name == '/'),
                       .agent = label_of(details, LABEL_AGENT),
                       .workspace = label_of(details, LABEL_WORKSPACE),
                       .started = text_to_time_ms(json_string(details, "State.StartedAt", "")) / 1000});
    }
    return true;
}

/* "1.5GiB" or "12.3MB" */
static int64_t bytes_in(const char *text)
{
    static const char units[] = "KMGT";
    char *unit = NULL;
    double amount = strtod(text, &unit);
    const char *letter = *unit ? strchr(units, *str_upper(unit)) : NULL;
    for (const char *step = units; letter && step <= letter; step++)
        amount *= unit[1] == 'i' ? 1024 : 1000;
    return amount > 0 && amount < 1e18 ? (int64_t)amount : 0;
}

void engine_measure(const Engine *engine, Sandboxes *sandboxes)
{
    StrVec lines = {0};
    Child stats =
        engine_call(engine, "stats", "--no-stream", "--format", "{{.Name}} {{.CPUPerc}} {{.MemUsage}}");
    if (sandboxes->len == 0 || !engine_lines(&stats, &lines, NULL))
        return;
    EACH (line, &lines) {
        const StrVec words = str_split(*line, " ");
        EACH (sandbox, sandboxes) {
            if (words.len >= 3 && str_eq(words.items[0], sandbox->name)) {
                sandbox->cpu_percent = strtod(words.items[1], NULL);
                sandbox->memory = bytes_in(words.items[2]);
            }
        }
    }
}

bool engine_stop(const Engine *engine, const StrVec *containers, Error *err)
{
    Child stop = engine_call(engine, "stop", "-t", "3");
    vec_extend(&stop.argv, containers->items);
    stop.timeout_ms = 0;
    return child_run(&stop, err) || strstr(str_lower(buf_text(&stop.err)), "no such container");
}

bool engine_remove_stopped(const Engine *engine, size_t *removed, Error *err)
{
    StrVec ids = {0};
    Child list = engine_call(engine, "ps", "--all", "--quiet", "--filter", "label=" LABEL_ROLE, "--filter",
                             "status=exited");
    if (!engine_lines(&list, &ids, err))
        return false;
    EACH (id, &ids) {
        Child remove = engine_call(engine, "rm", *id);
        *removed += child_run(&remove, NULL);
    }
    return true;
}

bool engine_images(const Engine *engine, const char *repository, StoredImages *images, Error *err)
{
    Json *all = NULL;
    Child list = engine_call(engine, "image", "ls", "--quiet", repository);
    if (!inspect_listed(engine, &list, "image", &all, err))
        return false;
    EACH_JSON (details, all) {
        const StrVec tags = json_strings(details, "RepoTags");
        EACH (tag, &tags) {
            const char *name = str_starts(*tag, "localhost/") ? *tag + strlen("localhost/") : *tag;
            if (str_eq(str_before(name, ":"), repository))
                PUSH(images,
                     (StoredImage){name, label_of(details, LABEL_IMAGE), json_number(details, "Size", 0)});
        }
    }
    return true;
}

int64_t engine_disk_use(const Engine *engine)
{
    StrVec sizes = {0};
    int64_t total = 0;
    Child df = engine_call(engine, "system", "df", "--format", "{{.Type}}:{{.Size}}");
    df.timeout_ms = 0;
    engine_lines(&df, &sizes, NULL);
    EACH (size, &sizes)
        if (str_starts(*size, "Images:") || str_starts(*size, "Containers:"))
            total += bytes_in(strchr(*size, ':') + 1);
    return total;
}
