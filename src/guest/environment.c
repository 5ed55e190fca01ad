/* The variables that point a command at what the start has prepared. They are worked out from files, so that a
 * shell which joins later gets them too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

void variables_restore_prefixed(void)
{
    StrVec entries = {0};
    vec_extend(&entries, env_all());
    EACH (entry, &entries) {
        const char *plain = str_after(*entry, VARIABLE_PREFIX);
        if (plain && strchr(plain, '=')) {
            setenv(str_before(plain, "="), strchr(plain, '=') + 1, 1);
            unsetenv(str_before(*entry, "="));
        }
    }
}

/* Installers look for ~/.local/bin in PATH by its text. */
static void spell_out_home(void)
{
    EACH_STRING (name, STRINGS("PATH", "NPM_CONFIG_PREFIX", "PYTHONUSERBASE", "RUSTUP_HOME"))
        if (getenv(*name) && !path_within(place_home(), SANDBOX_HOME))
            setenv(*name, str_replace(env_or(*name, ""), SANDBOX_HOME "/", strf("%s/", place_home())), 1);
}

static void set_variables_in(const char *file, bool replaces)
{
    const StrVec lines = str_split(file_text(file), "\n");
    EACH (line, &lines)
        if (**line != '#' && strchr(*line, '='))
            setenv(str_before(*line, "="), strchr(*line, '=') + 1, replaces);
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
    /* As `git -c` passes it on. GIT_CONFIG_KEY_0 would not survive an agent's filter for secrets. */
    setenv("GIT_CONFIG_PARAMETERS",
           str_trim(strf("'include.path=" SANDBOX_GIT_OVERRIDES "' %s", env_or("GIT_CONFIG_PARAMETERS", ""))),
           1);
    if (file_exists(SANDBOX_PRIVATE "/gh")) /* otherwise a sign-in made inside is used, and kept */
        setenv("GH_CONFIG_DIR", SANDBOX_PRIVATE "/gh", 0);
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
    set_variables_in(PINS_FILE, true);
    set_variables_in(SANDBOX_PRIVATE "/" DEFAULTS_FILE, false);
    spell_out_home();
    use_private_files();
    follow_habits();
    trust_broker();
}

/* Prints what gives a shell the same variables. */
int guest_environment(const char *const *args)
{
    (void)args;
    StrVec before = {0};
    if (!file_exists(SANDBOX_PRIVATE))
        return 0;
    vec_extend(&before, env_all());
    if (*file_text(STARTING_PATH_FILE)) /* /etc/profile has reset it */
        setenv("PATH", file_text(STARTING_PATH_FILE), 1);
    variables_restore_prefixed();
    environment_apply();
    EACH (entry, &before)
        if (!getenv(str_before(*entry, "=")))
            printf("unset %s\n", shell_quote(str_before(*entry, "=")));
    EACH_STRING (entry, env_all())
        if (!strings_have(before.items, *entry))
            printf("export '%s'\n", str_replace(*entry, "'", "'\\''"));
    printf("umask %03o\n", umask(0));
    return 0;
}
