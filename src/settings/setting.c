/* Finding a setting by name, and applying text to its value. */
#include <string.h>

#include "sagent/base/text.h"
#include "sagent/settings/tools.h"
#include "values.h"

static StrVec setting_names(void)
{
    StrVec names = {0};
    EACH_IN_ARRAY (setting, settings_table)
        vec_push(&names, setting->name);
    return names;
}

static const char *suggestion(const char *name)
{
    const StrVec names = setting_names();
    const char *bare = str_after(str_upper(name), "SAGENT_");
    const char *near = text_nearest(name, names.items);
    return near ? near : text_nearest(bare ? bare : strf("SAGENT_%s", name), names.items);
}

bool setting_find(const char *name, SettingId *id, Error *err)
{
    const char *upper = str_upper(name);
    for (*id = 0; *id < SETTING_COUNT; ++*id)
        if (str_eq(settings_table[*id].name, upper))
            return true;

    if (strings_have(STRINGS("SAGENT_CONFIG_FILE", "SAGENT_INSTALL_DIR", "SAGENT_ASSUME_YES", "SAGENT_DEBUG",
                             "NO_COLOR"),
                     upper))
        return fail(err, "%s is not a setting\nit is read from the environment alone: export it instead",
                    upper);
    const char *near = suggestion(name);
    return fail(err, "unknown setting \"%s\"\n%s", text_excerpt(name),
                near ? strf("did you mean %s?", near) : "`sagent config list` shows them all");
}

/* Text copied from a web page has no-break spaces, and one after a comma would keep a pattern from matching. */
static const char *trim_item(const Buf *item)
{
    for (const char *text = buf_text(item);;) {
        text = str_trim(text);
        if (str_starts(text, NO_BREAK_SPACE))
            text += strlen(NO_BREAK_SPACE);
        else if (str_ends(text, NO_BREAK_SPACE))
            text = str_copy(text, strlen(text) - strlen(NO_BREAK_SPACE));
        else
            return text;
    }
}

static StrVec split_list(const char *text, const char *separators)
{
    StrVec items = {0};
    Buf item = {0};
    for (const char *c = text;; c++) {
        if (c[0] == '\\' && c[1] == ',') {
            buf_putc(&item, *++c);
        } else if (*c && !strchr(separators, *c)) {
            buf_putc(&item, *c);
        } else {
            vec_add(&items, *trim_item(&item) ? trim_item(&item) : NULL);
            if (!*c)
                return items;
            item = (Buf){0};
        }
    }
}

static const char *list_text(const StrVec *items)
{
    StrVec escaped = {0};
    EACH (item, items)
        vec_push(&escaped, str_replace(*item, ",", "\\,"));
    return items->len ? strings_join(escaped.items, ", ") : "none";
}

static bool push_item(const Setting *setting, const char *item, Value *value, Error *err)
{
    Value parsed = {0};
    if (!setting->parse(setting, item, &parsed, err))
        return fail_within(err, "%s", setting->name);
    if (!setting->choices || !strings_have(value->items.items, parsed.text)) /* elsewhere a repeat can matter */
        vec_push(&value->items, parsed.text);
    return true;
}

bool setting_add_item(SettingId id, const char *item, Value *value, Error *err)
{
    const bool added = push_item(&settings_table[id], item, value, err);
    value->text = list_text(&value->items);
    return added;
}

static bool apply_list(const Setting *setting, const char *text, Value *value, Error *err)
{
    const StrVec items = split_list(text, setting->list_separators);
    EACH (item, &items) {
        if (!str_eq(str_lower(*item), "none")) {
            if (!push_item(setting, *item, value, err))
                return false;
        } else if (item == items.items) {
            value->items = (StrVec){0};
            value->emptied = true;
        } else {
            return fail(err, "%s: \"none\" is in the middle of the list\nput it first, or leave it out",
                        setting->name);
        }
    }
    value->text = list_text(&value->items);
    return true;
}

bool setting_apply(SettingId id, const char *text, Value *value, Error *err)
{
    const Setting *setting = &settings_table[id];
    const char *trimmed = str_trim(text);
    if (strpbrk(trimmed, "\r\n"))
        return fail(err, "%s: the value has a line break\nkeep it on one line", setting->name);
    if (setting->list_separators)
        return apply_list(setting, trimmed, value, err);
    if (!*setting->fallback && (!*trimmed || str_eq(str_lower(trimmed), "none"))) {
        *value = (Value){.text = "", .number = setting->parse == parse_choice ? CHOICE_UNSET : 0};
        return true;
    }
    if (!*trimmed)
        return fail(err, "%s has no value\ngive it one, such as %s, or remove it", setting->name,
                    setting->fallback);
    return setting->parse(setting, trimmed, value, err) || fail_within(err, "%s", setting->name);
}

const char *setting_shown(const Settings *settings, SettingId id)
{
    if (id != SET_ENV)
        return setting_text(settings, id);
    StrVec names = {0};
    EACH (item, setting_list(settings, id))
        vec_push(&names, strchr(*item, '=') ? strf("%s=...", str_before(*item, "=")) : *item);
    return list_text(&names);
}

const char *setting_agent_version(const Settings *settings, const Agent *agent)
{
    SettingId id = 0;
    return agent->version_setting && setting_find(agent->version_setting, &id, NULL)
               ? setting_text(settings, id)
               : agent->version;
}

StrVec setting_suggestions(SettingId id)
{
    const Setting *setting = &settings_table[id];
    StrVec words = setting->parse == parse_tool ? tools_words() : (StrVec){0};
    vec_extend(&words, setting->choices);
    if (setting->parse == parse_switch)
        vec_add(&words, "0", "1");
    if (setting->parse == parse_engine)
        vec_add(&words, "docker", "podman");
    return words;
}

Settings settings_defaults(void)
{
    Settings settings = {0};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        setting_apply(id, settings_table[id].fallback, &settings.values[id], NULL);
    return settings;
}
