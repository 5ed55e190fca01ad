/* Adding to a drafted settings file. */

#include "conf.h"
#include "sagent/base/text.h"
#include "sagent/settings/project_conf.h"

void draft_leave_out(Draft *draft, const char *source, const char *reason)
{
    vec_push_once(&draft->left_out, strf("%s: %s", text_excerpt(source), str_before(reason, "\n")));
}

/* A line is kept only if it reads back as this one value, so no text can become a second setting or item. */
static bool reads_back(const char *line, SettingId id, const char *written, Error *err)
{
    const Buf text = buf_of(line);
    ProjectConf project = {.folder = "/"};
    Value value = {0};
    if (!str_eq(line, text_escape(line)))
        return fail(err, "it has a line break or another control character");
    if (!setting_apply(id, written, &value, err))
        return false;
    return (project_parse(&text, &project, err) && project.entries.len == 1 &&
            str_eq(project.entries.items[0].value, written) && str_eq(written, str_trim(written)) &&
            (!settings_table[id].list_separators || (value.items.len == 1 && !value.emptied))) ||
           fail(err, "it cannot be written as one value of %s", settings_table[id].name);
}

bool draft_set(Draft *draft, SettingId id, const char *value, const char *source)
{
    const Setting *setting = &settings_table[id];
    const char *written = setting->list_separators ? str_replace(value, ",", "\\,") : value;
    const char *start = strf("%s = ", setting->name), *line = strf("%s%s", start, conf_quote(written));
    Error err = {0};
    if (!reads_back(line, id, written, &err)) {
        draft_leave_out(draft, source, err.cause);
        return false;
    }
    EACH (earlier, &draft->lines)
        if (!setting->list_separators && str_starts(*earlier, start))
            *earlier = line;
    vec_push_once(&draft->lines, line);
    return true;
}
