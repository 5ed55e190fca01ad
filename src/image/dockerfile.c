/* docker/Dockerfile with its @PLACEHOLDERS@ filled in. The settings' parsers keep shell syntax out of the
 * values. */
#include "internal.h"
#include "sagent/embedded.h"

#define SCRIPTS "/opt/sagent/build/"

static const char *template_text(void)
{
    const EmbeddedFile *file = embedded_files;
    while (!str_eq(file->path, "docker/Dockerfile"))
        file++;
    return file->content;
}

/* These are a step of their own, so that changing one keeps the tools before it. */
static const char *language_step(const Settings *settings)
{
    const struct {
        const char *title, *script, *version, *copied_too;
    } languages[] = {
        {"Go", "go", setting_text(settings, SET_GO_VERSION), ""},
        {"Rust", "rust",
         setting_is_rust_channel(settings) ? "stable" : setting_text(settings, SET_RUST_VERSION),
         " docker/build/rustup-proxy"},
    };
    StrVec titles = {0};
    Buf files = {0}, commands = {0};
    EACH_IN_ARRAY (each, languages) {
        if (str_eq(each->version, "none"))
            continue;
        vec_push(&titles, each->title);
        buf_printf(&files, " docker/build/%s%s", each->script, each->copied_too);
        buf_printf(&commands, " \"./%s %s\"", each->script, each->version);
    }
    if (titles.len == 0)
        return "";
    return strf("COPY%s " SCRIPTS "\nRUN : \"%s\" && " SCRIPTS "together%s\n\n", buf_text(&files),
                strings_join(titles.items, " and "), buf_text(&commands));
}

/* 3.15.1 gives 3.15. */
static const char *minor_version(const char *version)
{
    const StrVec parts = str_split(version, ".");
    return parts.len > 2 ? strf("%s.%s", parts.items[0], parts.items[1]) : version;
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
        {"@NODE@", setting_text(settings, SET_NODE_VERSION)},
        {"@NODE_MAJOR@", str_before(setting_text(settings, SET_NODE_VERSION), ".")},
        {"@PYTHON@", setting_text(settings, SET_PYTHON_VERSION)},
        {"@PYTHON_MINOR@", minor_version(setting_text(settings, SET_PYTHON_VERSION))},
        {"@LANGUAGES@", language_step(settings)},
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
