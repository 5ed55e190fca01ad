/* Putting the sign-in that the host lends into the agent's file. A sign-in that was made here stays. */
#include <unistd.h>

#include "sagent/base/sign_in_parts.h"
#include "sagent/sys/file.h"
#include "sagent/sys/report.h"
#include "start.h"

#define RECORD_FILE ".sagent/lent.json"

enum { MOST_MARKS = 256 };

typedef struct {
    SignInLayout layout;
    const Json *parts;
    StrVec marks;       /* of all that was ever lent to this volume, the latest first */
    bool may_have_copy; /* the volume is from before lending, when the host's sign-in was copied whole */
} Lending;

/* Earlier marks count too: an agent may write back a token that it read before the latest came. */
static StrVec marks_of(const SignInLayout *layout, const Json *parts, const Json *record)
{
    StrVec marks = {0};
    EACH_JSON (part, parts)
        vec_add(&marks, sign_in_mark(layout, part));
    const StrVec earlier = json_strings(record, "marks");
    EACH (mark, &earlier)
        if (marks.len < MOST_MARKS)
            vec_push_once(&marks, *mark);
    return marks;
}

static bool came_from_host(const Lending *lending, const Json *part)
{
    const char *mark = sign_in_mark(&lending->layout, part);
    const int64_t time = sign_in_time(part, lending->layout.stamp);
    return (mark && strings_have(lending->marks.items, mark)) ||
           (lending->may_have_copy && time > 0 &&
            time <= sign_in_time(json_member(lending->parts, part->string), lending->layout.stamp));
}

static Json *merged_parts(const Lending *lending, const Json *present, bool withdraws)
{
    Json *merged = json_copy(lending->parts);
    EACH_JSON (part, present) {
        const bool is_lent = came_from_host(lending, part);
        const bool stays = json_member(lending->parts, part->string)
                               ? !is_lent && sign_in_mark(&lending->layout, part)
                               : !is_lent || !withdraws;
        if (stays)
            json_set(merged, part->string, json_copy(part));
    }
    return merged;
}

/* The record comes first, so that a lent token is never taken for the project's own. */
static bool write_record(const char *path, const StrVec *marks, Error *err)
{
    Json *record = json_object();
    json_set_number(record, "format", 1);
    json_set_strings(record, "marks", marks->items);
    return file_ensure(path, json_print_compact(record), err);
}

bool sign_in_apply(const Handover *handover, Error *err)
{
    const Json *handed = handover->sign_in;
    if (!handed)
        return true;
    AUTO_FD lock = config_lock(handover);
    const char *path = config_path(handover, json_string(handed, "file", ""));
    const Json *record = json_parse(file_text(config_path(handover, RECORD_FILE)));
    Lending lending = {.layout = {json_strings(handed, "tokens").items, json_string(handed, "stamp", NULL),
                                  json_string(handed, "kept", NULL), json_true(handed, "by_provider")},
                       .parts = json_at(handed, "parts"),
                       .may_have_copy = !record && json_true(handed, "from_host")};
    lending.marks = marks_of(&lending.layout, lending.parts, record);
    const Json *present = sign_in_split(&lending.layout, json_parse(file_text(path)));
    const Json *merged = merged_parts(&lending, present, json_true(handed, "withdraws"));
    if (!write_record(config_path(handover, RECORD_FILE), &lending.marks, err))
        return false;
    if (cJSON_Compare(merged, present, true))
        return true;
    if (!json_first(merged))
        return unlink(path) == 0 || fail_errno(err, "cannot remove %s", path);
    const Buf content = buf_of(json_print(sign_in_join(&lending.layout, merged)));
    return file_write(path, &content, 0600, err);
}

/* A new token for a running sandbox. Its input is that part of a hand-over. */
int guest_sign_in(const char *const *args)
{
    (void)args;
    Error err = {0};
    Buf input = {0};
    if (!fd_read(STDIN_FILENO, 16 * MIB, &input))
        return process_refuse("cannot read the sign-in");
    if (process_prepare(&err) && sign_in_apply(handover_from(json_parse(buf_text(&input))), &err))
        return 0;
    report_error(&err);
    return EXIT_REFUSED;
}
