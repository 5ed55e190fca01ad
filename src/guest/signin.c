/* Refresh tokens rotate, so of the host's sign-in and the volume's, the newer one wins. */
#include "guest.h"
#include "sagent/file.h"
#include "sagent/text.h"

/* In milliseconds: a number as it is, or an RFC 3339 time. An API key has neither, so its file's age counts. */
static int64_t age_of(const Json *sign_in, const char *stamp, int64_t modified)
{
    const int64_t time = text_to_time_ms(json_string(sign_in, stamp, ""));
    return time ? time : json_number(sign_in, stamp, modified * 1000);
}

bool sign_in_apply(const Json *handover, Error *err)
{
    const Json *handed = json_at(handover, "sign_in");
    if (!handed)
        return true;
    AUTO_FD lock = config_lock(handover);
    const char *path = config_path(handover, json_string(handed, "file", "")),
               *stamp = json_string(handed, "stamp", "");
    Json *host = json_at(handed, "content");
    const Json *own = json_parse(file_text(path));
    if (json_has_any(own, json_strings(handed, "tokens").items) &&
        age_of(own, stamp, file_modified(path)) >= age_of(host, stamp, json_number(handed, "modified", 0)))
        return true;
    const char *kept = json_string(handed, "kept", "");
    const Json *made_inside = json_member(own, kept);
    EACH_JSON (entry, made_inside)
        if (entry->string)
            json_set(json_child(host, kept), entry->string, json_copy(entry));
    const Buf content = buf_of(json_print(host));
    return file_write(path, &content, 0600, err);
}
