/* Refresh tokens rotate, so of the host's sign-in and the volume's, the newer one wins. */
#include "sagent/file.h"
#include "sagent/text.h"
#include "start.h"

/* In milliseconds: a number as it is, or an RFC 3339 time. An API key has neither, so its file's age counts. */
static int64_t age_of(const Json *sign_in, const char *stamp, int64_t modified)
{
    const int64_t time = text_to_time_ms(json_string(sign_in, stamp, ""));
    return time ? time : json_number(sign_in, stamp, modified * 1000);
}

static bool is_current(const Json *own, const char *path, const Json *host, const Json *handed)
{
    const char *stamp = json_string(handed, "stamp", "");
    return json_has_any(own, json_strings(handed, "tokens").items) &&
           age_of(own, stamp, file_modified(path)) >= age_of(host, stamp, json_number(handed, "modified", 0));
}

/* Each of these gives the file's new content, or NULL to leave it. */
static const Json *newer_whole(const Json *own, const char *path, const Json *handed)
{
    Json *host = json_at(handed, "content");
    if (is_current(own, path, host, handed))
        return NULL;
    const char *kept = json_string(handed, "kept", "");
    EACH_JSON (entry, json_member(own, kept))
        if (entry->string)
            json_set(json_child(host, kept), entry->string, json_copy(entry));
    return host;
}

static const Json *newer_providers(const Json *own, const char *path, const Json *handed)
{
    Json *merged = cJSON_IsObject(own) ? json_copy(own) : json_object();
    EACH_JSON (host, json_at(handed, "content"))
        if (!is_current(json_member(own, host->string), path, host, handed))
            json_set(merged, host->string, json_copy(host));
    return cJSON_Compare(merged, own, true) ? NULL : merged;
}

bool sign_in_apply(const Json *handover, Error *err)
{
    const Json *handed = json_at(handover, "sign_in");
    if (!handed)
        return true;
    AUTO_FD lock = config_lock(handover);
    const char *path = config_path(handover, json_string(handed, "file", ""));
    const Json *own = json_parse(file_text(path));
    const Json *newer = (json_true(handed, "by_provider") ? newer_providers : newer_whole)(own, path, handed);
    const Buf content = buf_of(newer ? json_print(newer) : "");
    return !newer || file_write(path, &content, 0600, err);
}
