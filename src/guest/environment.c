/* The variables that point a command at what the start has prepared. They are worked out from files, so that a
 * shell which joins later gets them too. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process.h"
#include "sagent/child.h"
#include "sagent/file.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/places.h"

/* Installers look for ~/.local/bin in PATH by its text. */
static void spell_out_home(void)
{
    EACH_STRING (name, STRINGS("PATH", "NPM_CONFIG_PREFIX", "PYTHONUSERBASE", "RUSTUP_HOME"))
        if (getenv(*name) && !path_within(place_home(), SANDBOX_HOME))
            setenv(*name, str_replace(env_or(*name, ""), SANDBOX_HOME "/", strf("%s/", place_home())), 1);
}

static void use_pinned_versions(void)
{
    const StrVec lines = str_split(file_text(PINS_FILE), "\n");
    EACH (line, &lines)
        if (**line != '#' && strchr(*line, '='))
            setenv(str_before(*line, "="), strchr(*line, '=') + 1, 1);
}

static const char *terminfo_in(const char *folder, const char *term)
{
    return strf("%s/%c/%s", folder, term[0], term);
}

/* TERM keeps its value, because the agents go by it to use a terminal's extras. */
static void describe_unknown_terminal(void)
{
    const char *term = env_or("TERM", "dumb"), *alias = terminfo_in(SANDBOX_PRIVATE "/terminfo", term);
    if (strchr(term, '/') || file_exists(terminfo_in("/usr/share/terminfo", term)))
        return;
    if (folder_make(path_parent(alias), NULL) &&
        (symlink("/usr/share/terminfo/x/xterm-256color", alias) == 0 || file_exists(alias)))
        setenv("TERMINFO_DIRS", SANDBOX_PRIVATE "/terminfo:", 0);
}

static void use_private_files(void)
{
    setenv("GIT_CONFIG_GLOBAL", SANDBOX_PRIVATE "/git/config", 0);
    /* As `git -c` passes it on. GIT_CONFIG_KEY_0 would not survive an agent's filter for secrets. */
    setenv("GIT_CONFIG_PARAMETERS",
           str_trim(strf("'include.path=" SANDBOX_GIT_OVERRIDES "' %s", env_or("GIT_CONFIG_PARAMETERS", ""))),
           1);
    if (file_exists(SANDBOX_PRIVATE "/gh")) /* otherwise a sign-in made inside is used, and kept */
        setenv("GH_CONFIG_DIR", SANDBOX_PRIVATE "/gh", 0);
    if (file_exists(SANDBOX_PRIVATE "/" RUSTUP_SETTINGS))
        setenv("RUSTUP_OVERRIDE_UNIX_FALLBACK_SETTINGS", SANDBOX_PRIVATE "/" RUSTUP_SETTINGS, 0);
    if (file_exists(PRIVATE_BIN))
        setenv("PATH", strf(PRIVATE_BIN ":%s", env_or("PATH", "")), 1);
    setenv("SAGENT_PATH", env_or("PATH", ""), 1); /* for /etc/profile.d */
    setenv("BROWSER", "/opt/sagent/bin/xdg-open", 0);
    describe_unknown_terminal();
}

static void follow_habits(void)
{
    if (getenv(HABIT_PREFIX "UMASK"))
        umask((mode_t)strtol(env_or(HABIT_PREFIX "UMASK", ""), NULL, 8));
    unsetenv(HABIT_PREFIX "UMASK");
    EACH_STRING (name, STRINGS("EDITOR", "VISUAL")) {
        const char *variable = strf(HABIT_PREFIX "%s", *name), *command = env_or(variable, "");
        const char *path = str_before(command, " ");
        if (*path && program_find(path_name(path)))
            setenv(*name, strf("%s%s", path_name(path), command + strlen(path)), 1);
        unsetenv(variable);
    }
}

static void trust_broker(void)
{
    if (!file_exists(BROKER_BUNDLE))
        return;
    EACH_STRING (name,
                 STRINGS("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"))
        setenv(*name, BROKER_BUNDLE, 1);
    setenv("NODE_EXTRA_CA_CERTS", BROKER_NODE_BUNDLE, 1);
}

void environment_apply(void)
{
    use_pinned_versions();
    spell_out_home();
    use_private_files();
    follow_habits();
    trust_broker();
}
