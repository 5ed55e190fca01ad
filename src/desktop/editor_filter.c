/* What the sandbox and the editor may say to each other: only what is about the workspace, and runs nothing. */
#include <string.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/url.h"
#include "sagent/desktop/desktop.h"
#include "sagent/sys/file.h"

enum { REFUSED = -32601 };
#define LONGEST_TABS (64 * KIB)

typedef struct {
    const char *name;
    const char *const *paths, *const *texts; /* its arguments */
    enum { READS, OPENS_DIFF, CLOSES_DIFF } effect;
} EditorTool;

static const EditorTool tools[] = {
    {"getDiagnostics", STRINGS("uri"), NULL, READS},
    {"openDiff", STRINGS("old_file_path", "new_file_path"), STRINGS("new_file_contents", "tab_name"),
     OPENS_DIFF},
    {"close_tab", NULL, STRINGS("tab_name"), CLOSES_DIFF},
    {"closeAllDiffTabs", NULL, NULL, READS},
};

static const char *const plain_methods[] = {"ping", "tools/list", "prompts/list", "notifications/initialized",
                                            NULL};
static const char *const editors_methods[] = {"ping", "selection_changed", "at_mentioned",
                                              "notifications/tools/list_changed", NULL};

static const EditorTool *tool_named(const char *name)
{
    EACH_IN_ARRAY (tool, tools)
        if (str_eq(tool->name, name))
            return tool;
    return NULL;
}

/* The file system may ignore case. */
static bool is_among(const char *path, const StrVec *places)
{
    EACH (place, places)
        if (path_within(str_lower(path), str_lower(*place)))
            return true;
    return false;
}

/* The physical path for a path or a file's URL, or NULL unless the sandbox can read that. */
static const char *shared_path(const EditorAccess *access, const char *text)
{
    const char *path = text && str_starts(text, "file://") ? url_decode(str_after(text, "file://")) : text;
    const char *physical = path && *path == '/' ? path_resolve(path).physical : NULL;
    if (physical && path_resolve(physical).links.len > 0) /* a chain that was too long to follow */
        return NULL;
    return physical && path_within(physical, access->workspace) && !is_among(physical, &access->hidden)
               ? physical
               : NULL;
}

/* An editor may put a name into a command of its own. */
static bool is_plain_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("|`", *c))
            return false;
    return true;
}

static bool may_use_tab(const EditorTool *tool, const char *name, Buf *tabs)
{
    const bool is_ours = strstr(tabs->data, strf("\n%s\n", name)) != NULL;
    if (tool->effect == OPENS_DIFF && is_plain_name(name) && !is_ours) {
        buf_printf(tabs, "%s\n", name);
        buf_drop(tabs, tabs->len > LONGEST_TABS ? tabs->len - LONGEST_TABS : 0);
    }
    return is_plain_name(name) && (is_ours || tool->effect != CLOSES_DIFF);
}

static bool copy_call(const EditorAccess *access, const Json *call, Buf *tabs, Json *copy)
{
    const EditorTool *tool = tool_named(json_string(call, "name", NULL));
    const Json *given = json_at(call, "arguments");
    if (!tool)
        return false;
    json_set_string(copy, "name", tool->name);
    Json *arguments = json_child(copy, "arguments");
    EACH_STRING (key, tool->paths) {
        const char *text = json_string(given, *key, NULL), *physical = shared_path(access, text);
        if (!json_member(given, *key) && tool->effect == READS)
            continue;
        if (!physical || !is_plain_name(physical) ||
            (tool->effect == OPENS_DIFF && is_among(physical, &access->read_only)))
            return false;
        json_set_string(arguments, *key, tool->effect == READS ? text : physical);
    }
    EACH_STRING (key, tool->texts)
        json_set_string(arguments, *key, json_string(given, *key, ""));
    return may_use_tab(tool, json_string(arguments, "tab_name", ""), tabs);
}

static Json *message_with_id_of(const Json *other)
{
    Json *message = json_object();
    const Json *id = json_at(other, "id");
    json_set_string(message, "jsonrpc", "2.0");
    if (cJSON_IsNumber(id) || cJSON_IsString(id))
        json_set(message, "id", json_copy(id));
    return message;
}

static bool copy_request(const EditorAccess *access, const char *method, const Json *given, Buf *tabs,
                         Json *params)
{
    if (str_eq(method, "tools/call"))
        return copy_call(access, given, tabs, params);
    if (str_eq(method, "ide_connected")) /* by which the editor finds the agent's terminal */
        return json_set_number(params, "pid", getpid()) != NULL;
    if (!str_eq(method, "initialize"))
        return strings_have(plain_methods, method);
    json_set_string(params, "protocolVersion", json_string(given, "protocolVersion", ""));
    json_child(params, "capabilities");
    json_set_string(json_child(params, "clientInfo"), "name", json_string(given, "clientInfo.name", ""));
    json_set_string(json_child(params, "clientInfo"), "version", json_string(given, "clientInfo.version", ""));
    return true;
}

/* A message is built anew, so that the editor cannot read it otherwise than we did, as with a repeated key. */
Json *editor_filter_request(const EditorAccess *access, const Json *message, Buf *tabs, Json **refusal)
{
    const char *method = json_string(message, "method", NULL);
    Json *copy = message_with_id_of(message);
    const bool has_id = json_at(copy, "id") != NULL;
    if (!method) { /* the answer to a ping */
        json_child(copy, "result");
        return has_id ? copy : NULL;
    }
    json_set_string(copy, "method", method);
    if (copy_request(access, method, json_at(message, "params"), tabs, json_child(copy, "params")))
        return copy;
    *refusal = has_id ? message_with_id_of(message) : NULL;
    if (has_id) {
        json_set_number(json_child(*refusal, "error"), "code", REFUSED);
        json_set_string(json_child(*refusal, "error"), "message",
                        "the sandbox passes only diffs and diagnostics, for the workspace's files");
    }
    return NULL;
}

static bool is_about_other_file(const EditorAccess *access, const Json *object)
{
    EACH_STRING (key, STRINGS("uri", "filePath", "fileUrl")) {
        const char *text = json_string(object, *key, NULL);
        const char *side_of_diff = text && *text == '_' && strchr(text, ':') ? strchr(text, ':') + 1 : NULL;
        if (text && !shared_path(access, side_of_diff ? side_of_diff : text))
            return true;
    }
    return false;
}

/* Diagnostics come as JSON within a text: one of them, or a list of files. */
static bool keep_shared_diagnostics(const EditorAccess *access, Json *content)
{
    const Json *all = json_parse(json_string(content, "text", ""));
    Json *kept = json_array();
    EACH_JSON (file, cJSON_IsArray(all) ? all : NULL)
        if (!is_about_other_file(access, file))
            cJSON_AddItemToArray(kept, json_copy(file));
    if (cJSON_IsArray(all))
        json_set_string(content, "text", json_print_compact(kept));
    return !is_about_other_file(access, all);
}

Json *editor_filter_news(const EditorAccess *access, Json *message)
{
    const char *method = json_string(message, "method", NULL);
    if (method)
        return strings_have(editors_methods, method) && !is_about_other_file(access, json_at(message, "params"))
                   ? message
                   : NULL;
    Json *offered = json_at(message, "result.tools"),
         *list = offered ? offered : json_at(message, "result.content");
    if (!list || str_eq(json_string(list->child, "text", NULL), "FILE_SAVED")) /* the diff's new text follows */
        return message;
    for (Json *item = list->child, *next = NULL; item; item = next) {
        next = item->next;
        if (offered ? !tool_named(json_string(item, "name", NULL)) : !keep_shared_diagnostics(access, item))
            cJSON_DetachItemViaPointer(list, item);
    }
    return message;
}
