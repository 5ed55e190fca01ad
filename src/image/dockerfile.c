/* docker/Dockerfile with its @PLACEHOLDERS@ filled in. The settings' parsers keep shell syntax out of the
 * values. */
#include "internal.h"
#include "sagent/base/embedded.h"

static const char *template_text(void)
{
    const EmbeddedFile *file = embedded_files;
    while (!str_eq(file->path, "docker/Dockerfile"))
        file++;
    return file->content;
}

const char *dockerfile_render(const Settings *settings, User user)
{
    StrVec titles = {0}, packages = {0};
    EACH (agent, agents_built_in()) {
        if (!agent->in_image)
            continue;
        vec_push(&titles, agent->title);
        vec_push(&packages, strf("%s@%s", agent->package, setting_agent_version(settings, agent)));
    }
    const struct {
        const char *placeholder, *value;
    } values[] = {
        {"@BASE_IMAGE@", setting_text(settings, SET_BASE_IMAGE)},
        {"@APT_MIRROR@", setting_text(settings, SET_APT_MIRROR)},
        {"@NODE@", settings_table[SET_NODE_VERSION].fallback},
        {"@PYTHON@", settings_table[SET_PYTHON_VERSION].fallback},
        {"@UID@", strf("%u", (unsigned)user.uid)},
        {"@GID@", strf("%u", (unsigned)user.gid)},
        {"@AGENT_TITLES@", strings_join(titles.items, " and ")},
        {"@AGENTS@", strings_join(packages.items, " ")},
    };
    const char *text = template_text();
    EACH_IN_ARRAY (entry, values)
        text = str_replace(text, entry->placeholder, entry->value);
    return text;
}
