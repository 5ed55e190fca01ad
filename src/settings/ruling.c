/* What a project's entry may do: whether it widens access, and whether a setting of the user's holds it back.
 */
#include <string.h>

#include "sagent/settings/project_conf.h"
#include "values.h"

static const char *blocker_text(const Settings *user_settings, SettingId id)
{
    return strf("%s (%s)", settings_table[id].name, user_settings->values[id].origin);
}

/* Another setting that widening this one would get around, if the user has moved it from its default. */
static const char *other_blocker(const Setting *setting, const Settings *user_settings)
{
    EACH_STRING (name, setting->blocked_by) {
        SettingId id = 0;
        Value fallback = {0};
        if (setting_find(*name, &id, NULL) && setting_apply(id, settings_table[id].fallback, &fallback, NULL) &&
            !str_eq(setting_text(user_settings, id), fallback.text))
            return blocker_text(user_settings, id);
    }
    return NULL;
}

static bool is_looser(const Setting *setting, const Value *value, const Value *than)
{
    return setting->project == PROJECT_AT_MOST ? value->number > than->number : value->number < than->number;
}

static Ruling rule_on_ordered_value(const ProjectEntry *entry, const Value *asked,
                                    const Settings *user_settings)
{
    const Setting *setting = &settings_table[entry->id];
    Value fallback = {0};
    setting_apply(entry->id, setting->fallback, &fallback, NULL);
    Ruling ruling = {.widens = is_looser(setting, asked, &fallback)};
    if (is_looser(setting, asked, &user_settings->values[entry->id]))
        ruling.blocker = setting_chosen(user_settings, entry->id) ? blocker_text(user_settings, entry->id)
                                                                  : other_blocker(setting, user_settings);
    ruling.value = ruling.blocker ? NULL : entry->value;
    return ruling;
}

/* NAME=VALUE is only text, unless it steers an agent or its traffic. A NAME alone reads the host's value. */
static bool is_plain_variable(const char *item)
{
    const char *name = str_upper(str_before(item, "="));
    const Agents agents = agents_all(settings_agents_folder());
    EACH (agent, &agents)
        if (agent_variable_kind(agent, name) != VARIABLE_FOREIGN)
            return false;
    return strchr(item, '=') && !str_ends(name, "_PROXY") && !str_starts(name, "SAGENT_");
}

static bool user_names_variable(const Settings *user_settings, const char *item)
{
    EACH (own, setting_list(user_settings, SET_ENV))
        if (str_eq(str_before(*own, "="), str_before(item, "=")) && !str_eq(*own, item))
            return true;
    return false;
}

static const char *item_blocker(SettingId id, const char *item, const Settings *user_settings, bool *widens)
{
    const Setting *setting = &settings_table[id];
    if (setting->project == PROJECT_ADDS_PROTECTION)
        return *item == '!' && setting_chosen(user_settings, id) ? blocker_text(user_settings, id) : NULL;
    const bool gives_access = id != SET_ENV || !is_plain_variable(item);
    *widens |= gives_access;
    if (strings_have(setting_list(user_settings, id)->items, item))
        return NULL;
    if ((gives_access && user_settings->values[id].emptied) ||
        (id == SET_ENV && user_names_variable(user_settings, item)))
        return blocker_text(user_settings, id);
    return gives_access ? other_blocker(setting, user_settings) : NULL;
}

static Ruling rule_on_list(const ProjectEntry *entry, const Value *asked, const Settings *user_settings)
{
    Ruling ruling = {0};
    StrVec kept = {0};
    /* The user's variables may be restrictions too, such as one that turns an agent's feature off. */
    const bool protects = settings_table[entry->id].project == PROJECT_ADDS_PROTECTION || entry->id == SET_ENV;
    if (asked->emptied && protects && setting_chosen(user_settings, entry->id))
        ruling.blocker = blocker_text(user_settings, entry->id);
    else if (asked->emptied)
        vec_push(&kept, "none");
    EACH (item, &asked->items) {
        const char *blocker = item_blocker(entry->id, *item, user_settings, &ruling.widens);
        if (blocker)
            ruling.blocker = blocker;
        else
            vec_push(&kept, str_replace(*item, ",", "\\,"));
    }
    /* The blank keeps a backslash at the end of an item from escaping the comma. */
    ruling.value = kept.len ? strings_join(kept.items, " , ") : NULL;
    return ruling;
}

Ruling project_ruling(const ProjectEntry *entry, const Settings *user_settings)
{
    Value asked = {0};
    setting_apply(entry->id, entry->value, &asked, NULL);
    switch (settings_table[entry->id].project) {
    case PROJECT_AT_MOST:
    case PROJECT_AT_LEAST:
        return rule_on_ordered_value(entry, &asked, user_settings);
    case PROJECT_ADDS_ACCESS:
    case PROJECT_ADDS_PROTECTION:
        return rule_on_list(entry, &asked, user_settings);
    case PROJECT_FREELY:
    case PROJECT_COMMAND:
    case PROJECT_BUILD_FILE:
        return (Ruling){.value = entry->value};
    default:
        return (Ruling){0};
    }
}

static Settings settings_of(const ProjectConf *project)
{
    Settings settings = settings_defaults();
    EACH (entry, &project->entries)
        if (settings_table[entry->id].project != PROJECT_BUILD_FILE)
            setting_apply(entry->id, entry->value, &settings.values[entry->id], NULL);
    return settings;
}

static bool gives_more(SettingId id, const StrVec *items, const StrVec *than)
{
    EACH (item, items)
        if (!strings_have(than->items, *item) && (id != SET_ENV || !is_plain_variable(*item)))
            return true;
    return false;
}

/* The last pattern that matches wins, so an exception is harmless only while all before it are the same. */
static bool protects_less(const StrVec *patterns, const StrVec *than)
{
    bool same_so_far = true;
    for (size_t i = 0; i < patterns->len; i++) {
        same_so_far &= i < than->len && str_eq(patterns->items[i], than->items[i]);
        if (*patterns->items[i] == '!' && !same_so_far)
            return true;
    }
    EACH (pattern, than)
        if (**pattern != '!' && !strings_have(patterns->items, *pattern))
            return true;
    return false;
}

static bool is_loosened(SettingId id, const Value *value, const Value *than)
{
    switch (settings_table[id].project) {
    case PROJECT_AT_MOST:
    case PROJECT_AT_LEAST:
        return is_looser(&settings_table[id], value, than);
    case PROJECT_ADDS_ACCESS:
        return gives_more(id, &value->items, &than->items);
    case PROJECT_ADDS_PROTECTION:
        return protects_less(&value->items, &than->items);
    default:
        return false;
    }
}

StrVec project_loosened(const ProjectConf *project, const ProjectConf *than)
{
    const Settings now = settings_of(project), before = settings_of(than);
    StrVec names = {0};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (is_loosened(id, &now.values[id], &before.values[id]))
            vec_push(&names, settings_table[id].name);
    return names;
}
