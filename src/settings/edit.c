/* Changing one key in the settings file, and nothing else in it. */
#include <string.h>
#include <sys/stat.h>

#include "conf.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "values.h"

static bool in_section(const ConfLine *line, const char *project)
{
    const Section *section = &line->section;
    return project ? section_covers(section, project, true)
                   : !section->agent && !section->project && !section->unknown;
}

static bool is_target(const ConfLine *line, const SettingEdit *edit)
{
    return line->kind == LINE_ENTRY && str_eq(str_upper(line->key), str_upper(edit->key)) &&
           in_section(line, edit->project);
}

static const ConfLine *last_target(const Conf *conf, const SettingEdit *edit)
{
    const ConfLine *last = NULL;
    EACH (line, &conf->lines)
        if (is_target(line, edit))
            last = line;
    return last;
}

/* How many lines go before a new entry: it follows its section's last one. SIZE_MAX for no section. */
static size_t insertion_point(const Conf *conf, const char *project)
{
    size_t after = SIZE_MAX, top = 0;
    EACH (line, &conf->lines) {
        const bool inside = in_section(line, project);
        if (inside && line->kind != LINE_OTHER)
            after = (size_t)(line - conf->lines.items) + 1;
        top += inside;
    }
    if (project || after != SIZE_MAX)
        return after;
    /* A comment right above the first section is about that section. */
    while (top > 0 && top < conf->lines.len && *str_trim(conf->lines.items[top - 1].raw.data))
        top--;
    return top;
}

static void add_line(Buf *text, const char *line, const char *newline)
{
    if (text->len > 0 && !str_eq(text->data, UTF8_BOM) && !strchr("\r\n", text->data[text->len - 1]))
        buf_puts(text, newline);
    buf_printf(text, "%s%s", line, newline);
}

static void add_replaced(Buf *text, const ConfLine *line, const SettingEdit *edit)
{
    const bool keep = edit->append && line->value && *line->value;
    buf_add(text, line->raw.data, line->value_start);
    buf_puts(text, conf_quote(keep ? strf("%s, %s", line->value, edit->value) : edit->value));
    if (line->raw.data[line->value_end] == '#' || line->raw.data[line->value_end] == ';')
        buf_putc(text, ' ');
    buf_add(text, line->raw.data + line->value_end, line->raw.len - line->value_end);
}

static Buf edited(const Conf *conf, const SettingEdit *edit)
{
    const char *newline =
        conf->lines.len > 0 && str_ends(conf->lines.items[0].raw.data, "\r\n") ? "\r\n" : "\n";
    const ConfLine *replaced = edit->value ? last_target(conf, edit) : NULL;
    const char *entry =
        edit->value && !replaced ? strf("%s = %s", str_upper(edit->key), conf_quote(edit->value)) : NULL;
    const size_t before = insertion_point(conf, edit->project);
    Buf text = buf_of(conf->has_bom ? UTF8_BOM : "");
    for (size_t i = 0; i < conf->lines.len; i++) {
        const ConfLine *line = &conf->lines.items[i];
        if (entry && i == before)
            add_line(&text, entry, newline);
        if (line == replaced)
            add_replaced(&text, line, edit);
        else if (edit->append || !is_target(line, edit))
            buf_add(&text, line->raw.data, line->raw.len);
    }
    if (entry && before == SIZE_MAX)
        add_line(&text, strf("%s[project %s]", conf->lines.len ? newline : "", conf_quote(edit->project)),
                 newline);
    if (entry && before >= conf->lines.len)
        add_line(&text, entry, newline);
    return text;
}

static bool check_edit(const SettingEdit *edit, const Conf *conf, Error *err)
{
    SettingId id = 0;
    Value scratch = {0};
    if (!edit->value) /* a mistyped key can be removed too */
        return last_target(conf, edit) || setting_find(edit->key, &id, err);
    if (!setting_find(edit->key, &id, err) || !setting_apply(id, edit->value, &scratch, err))
        return false;
    /* Write nothing that could not be read back. */
    const Buf alone = edited(&(Conf){0}, edit);
    const Conf reread = conf_parse(&alone);
    const ConfLine *line = last_target(&reread, edit);
    if (line && line->problem.cause)
        *err = line->problem;
    return line ? !line->problem.cause
                : fail(err, "this folder's name cannot be written as a section\nrename the folder");
}

static bool rewrite(const SettingEdit *edit, const char *target, Error *err)
{
    const char *source = settings_path();
    Conf conf = {0};
    if (!conf_read(source, &conf, err) || !check_edit(edit, &conf, err))
        return false;
    if (!edit->value && !last_target(&conf, edit))
        return true;
    const Buf text = edited(&conf, edit);
    struct stat info = {.st_mode = S_IFREG | 0600};
    if (stat(source, &info) == 0 && !S_ISREG(info.st_mode))
        return fail(err, "%s is not a regular file\npoint SAGENT_CONFIG_FILE at one", text_escape(source));
    if (text.len > MIB)
        return fail(err, "the settings would grow past 1 MiB\nremove some first");
    if (!file_write_durable(target, &text, info.st_mode & 0777, err))
        return false;
    if (!str_eq(source, settings_own_path()))
        report_notice("copied %s to %s, which is read from now on", path_shown(source, place_home()),
                      path_shown(target, place_home()));
    return true;
}

bool settings_edit(const SettingEdit *edit, Error *err)
{
    const char *own = settings_own_path(), *working = place_working();
    /* Through a symlink, so that a dotfile manager's link stays one. */
    const char *target = path_resolve(own[0] == '/' || !working ? own : path_join(working, own)).physical;
    if (edit->value && !check_edit(edit, &(Conf){0}, err))
        return false;
    if (!folder_make(path_parent(target), err))
        return false;
    /* The file is replaced, so the lock is on its folder. */
    AUTO_FD folder = folder_open(path_parent(target));
    if (folder < 0 || !lock_wait(folder))
        return fail_errno(err, "cannot lock %s", text_escape(path_parent(target)));
    return rewrite(edit, target, err);
}

bool settings_written_items(const SettingEdit *edit, StrVec *items, Error *err)
{
    Conf conf = {0};
    SettingId id = 0;
    Value value = {0};
    if (!setting_find(edit->key, &id, err) || !conf_read(settings_path(), &conf, err))
        return false;
    EACH (line, &conf.lines)
        if (is_target(line, edit) && line->value && !setting_apply(id, line->value, &value, err))
            return false;
    *items = value.items;
    return true;
}
