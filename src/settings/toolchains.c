/* The languages' versions that the settings come to. */
#include "sagent/settings/tools.h"
#include "values.h"

const char *tools_java_version(const Settings *settings)
{
    if (setting_is_none(settings, SET_JAVA_VERSION))
        for (const Tool *tool = tools_table; tool->name; tool++)
            if (tool->needs_java && tool_is_listed(tool, setting_list(settings, SET_TOOLS)))
                return settings_table[SET_JAVA_VERSION].example;
    return setting_text(settings, SET_JAVA_VERSION);
}

const char *toolchains_chosen(const Settings *settings)
{
    static const struct {
        const char *name;
        SettingId id;
    } languages[] = {{"node", SET_NODE_VERSION},
                     {"python", SET_PYTHON_VERSION},
                     {"go", SET_GO_VERSION},
                     {"rust", SET_RUST_VERSION},
                     {"java", SET_JAVA_VERSION}};
    StrVec words = {0};
    EACH_IN_ARRAY (language, languages) {
        const char *version = language->id == SET_JAVA_VERSION ? tools_java_version(settings)
                                                               : setting_text(settings, language->id);
        if (!str_eq(version, settings_table[language->id].fallback))
            vec_push(&words, strf("%s=%s", language->name, version));
    }
    return strings_join(words.items, " ");
}
