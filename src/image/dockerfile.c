/* docker/Dockerfile with its @PLACEHOLDERS@ filled in. The settings' parsers keep shell syntax out of the
 * values. */
#include "internal.h"
#include "sagent/embedded.h"

static const char *template_text(void)
{
    const EmbeddedFile *file = embedded_files;
    while (!str_eq(file->path, "docker/Dockerfile"))
        file++;
    return file->content;
}

const char *dockerfile_render(const Settings *settings, User user)
{
    const struct {
        const char *placeholder, *value;
    } values[] = {
        {"@BASE_IMAGE@", setting_text(settings, SET_BASE_IMAGE)},
        {"@APT_MIRROR@", setting_text(settings, SET_APT_MIRROR)},
        {"@APT_PACKAGES@", strings_join(setting_list(settings, SET_APT_PACKAGES)->items, " ")},
        {"@NODE@", setting_text(settings, SET_NODE_VERSION)},
        {"@NODE_MAJOR@", str_before(setting_text(settings, SET_NODE_VERSION), ".")},
        {"@PYTHON@", setting_text(settings, SET_PYTHON_VERSION)},
        {"@UID@", strf("%u", (unsigned)user.uid)},
        {"@GID@", strf("%u", (unsigned)user.gid)},
        {"@CLAUDE@", strf("%s@%s", agents[AGENT_CLAUDE].package, setting_text(settings, SET_CLAUDE_VERSION))},
        {"@CODEX@", strf("%s@%s", agents[AGENT_CODEX].package, setting_text(settings, SET_CODEX_VERSION))},
    };
    const char *text = template_text();
    EACH_IN_ARRAY (entry, values)
        text = str_replace(text, entry->placeholder, entry->value);
    return text;
}
