/* Keeping the volume's copy of the user's set-up in step with the host's. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/spool.h"
#include "start.h"

#define DIGEST_FILE ".sagent/setup-digest"
#define INCOMING_FOLDER ".sagent/incoming"
#define RECORD_FILE ".sagent/setup.json"

enum { RECORD_FORMAT = 1, STAGING_WAIT_MS = 10 * 60 * 1000 };

static const char *stamp_of(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 ? file_stamp(&info) : "";
}

/* By way of a folder of ours, so that a start that is cut short leaves no part of a file among the user's. */
static bool install(const Handover *handover, const char *staged, const char *path)
{
    POOL_SCOPE;
    const char *whole = config_path(handover, INCOMING_FOLDER "/file");
    Child toml = child_of(SANDBOX_TOML, "write");
    toml.input_file = staged;
    Buf *content = &toml.out;
    return (str_ends(staged, STAGED_AS_JSON) ? child_run(&toml, NULL)
                                             : file_read(staged, SIZE_MAX, content, NULL)) &&
           file_write(whole, content, access(staged, X_OK) == 0 ? 0755 : 0600, NULL) &&
           folder_make(path_parent(path), NULL) && rename(whole, path) == 0;
}

/* `copies` has the stamp of each file as it was installed: one that still has it was not edited inside. */
static Json *remove_what_the_host_dropped(const Handover *handover, const Json *copies, const Json *answer)
{
    const JsonIndex wanted = json_index(json_at(answer, "stamps")),
                    staged = json_index(json_at(answer, "staged"));
    Json *kept = json_object();
    EACH_JSON (copy, copies) {
        if (!copy->string || !cJSON_IsString(copy) || json_index_find(&staged, copy->string))
            continue;
        const char *path = config_path(handover, copy->string);
        if (json_index_find(&wanted, copy->string))
            cJSON_AddStringToObject(kept, copy->string, copy->valuestring);
        else if (str_eq(stamp_of(path), copy->valuestring) && unlink(path) == 0)
            while (rmdir(path = path_parent(path)) == 0)
                continue;
    }
    return kept;
}

static bool apply(const Handover *handover, const Json *record, Json *answer, Error *err)
{
    Json *copies = remove_what_the_host_dropped(handover, json_at(record, "copies"), answer);
    const Json *staged = cJSON_DetachItemFromObjectCaseSensitive(answer, "staged");
    StrVec failed = json_strings(answer, "failed");
    EACH_JSON (file, staged) {
        const char *path = config_path(handover, file->string);
        if (install(handover, path_join(SANDBOX_RUN "/" STAGING_FOLDER, file->valuestring), path)) {
            cJSON_AddStringToObject(copies, file->string, stamp_of(path));
        } else {
            vec_push(&failed, strf("%s in the sandbox (%s)", path, strerror(errno)));
            cJSON_DeleteItemFromObjectCaseSensitive(json_at(answer, "stamps"), file->string);
        }
    }
    cJSON_DeleteItemFromObjectCaseSensitive(answer, "failed");
    json_set(answer, "copies", copies);
    json_set_number(answer, "format", RECORD_FORMAT);
    const Buf text = buf_of(json_print_compact(answer)),
              digest = buf_of(failed.len ? "incomplete" : json_string(answer, "digest", ""));
    return file_write(config_path(handover, RECORD_FILE), &text, 0600, err) &&
           file_write(config_path(handover, DIGEST_FILE), &digest, 0600, err) &&
           (failed.len == 0 || fail(err, "cannot copy %s; each launch tries again%s",
                                    text_count(failed.len, "file"), text_list(&failed)));
}

static bool is_current(const Handover *handover)
{
    return str_eq(file_text(config_path(handover, DIGEST_FILE)), handover->setup_digest);
}

/* A digest starts with the edition of the rules by which the host adapts files. Copies made under other rules
 * are asked for again, unless they were edited here. */
static Json *stamps_in_volume(const Handover *handover, const Json *record)
{
    const bool same_rules =
        str_eq(str_before(json_string(record, "digest", ""), ":"), str_before(handover->setup_digest, ":"));
    const JsonIndex copies = json_index(json_at(record, "copies"));
    Json *held = json_object();
    EACH_JSON (stamp, json_at(record, "stamps"))
        if (stamp->string && cJSON_IsString(stamp) &&
            (same_rules || !str_eq(stamp_of(config_path(handover, stamp->string)),
                                   cJSON_GetStringValue(json_index_find(&copies, stamp->string)))))
            cJSON_AddStringToObject(held, stamp->string, stamp->valuestring);
    return held;
}

bool setup_sync(const Handover *handover, Error *err)
{
    if (is_current(handover))
        return true;
    AUTO_FD lock = config_lock(handover);
    if (is_current(handover))
        return true;
    const Json *record = json_parse(file_text(config_path(handover, RECORD_FILE)));
    const Buf known = buf_of(json_print_compact(stamps_in_volume(handover, record)));
    Buf reply = {0};
    const bool synced = spool_ask(SANDBOX_SPOOL, VERB_SETUP, &known, STAGING_WAIT_MS, &reply, err) &&
                        apply(handover, record, json_parse(buf_text(&reply)), err);
    tree_remove(config_path(handover, INCOMING_FOLDER));
    tree_remove(SANDBOX_RUN "/" STAGING_FOLDER);
    return synced;
}
