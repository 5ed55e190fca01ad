/* The files of ~/.ssh, when git goes over ssh. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"

enum { DEEPEST = 4 };

/* Apple's ssh has options that Debian's would stop at. */
static const char *without_apple_options(const char *config, const char *folder)
{
    Buf kept = {0};
    const StrVec lines = str_split(str_replace(config, strf("%s/", folder), "~/.ssh/"), "\n");
    EACH (line, &lines) {
        const char *option = str_lower(str_before(str_trim(*line), " \t="));
        buf_printf(&kept, "%s%s\n",
                   strings_have(STRINGS("usekeychain", "applemultipath", "identityagent"), option) ? "# " : "",
                   *line);
    }
    return buf_text(&kept);
}

/* By name, since a secret can be in any format. With a public key alone, ssh asks the agent to sign. */
static bool is_public(const char *name)
{
    return git_key_matches(name, STRINGS("*.pub", "config", "config.d/*", "conf.d/*", "*.conf", "known_hosts*",
                                         "allowed_signers"));
}

static size_t add_folder(Gathering *g, const char *root, const char *below, int depth)
{
    size_t count = 0;
    const StrVec names = folder_list(path_join(root, below));
    EACH (entry, &names) {
        const char *name = path_join(below, *entry), *path = path_join(root, name);
        const char *text = !g->plan->has_ssh_agent || is_public(name) ? trusted_text(path) : NULL;
        if (text && g->plan->has_ssh_agent && strstr(text, "PRIVATE KEY"))
            continue;
        if (text)
            hand_over_file(g, path_join("ssh", name),
                           strstr(text, "PRIVATE KEY") ? text : without_apple_options(text, root));
        count += text ? 1 : depth < DEEPEST && trusted_path(path) ? add_folder(g, root, name, depth + 1) : 0;
    }
    return count;
}

void gather_ssh(Gathering *g)
{
    if (g->plan->unrouted)
        hand_over_file(
            g, "ssh_proxy",
            strf("Host * !localhost !127.0.0.1\nProxyCommand socat - PROXY:127.0.0.1:%%h:%%p,proxyport=%d\n",
                 SANDBOX_PROXY_PORT));
    if (g->ssh_aliases.len > 0)
        hand_over_file(g, "ssh_aliases", g->ssh_aliases.data);
    const size_t count = g->git_over_ssh ? add_folder(g, path_join(place_home(), ".ssh"), "", 0) : 0;
    if (g->plan->has_ssh_agent)
        note_shared(g, "ssh agent", "it signs with your keys, which stay out", true);
    else if (count > 0)
        note_shared(g, "ssh keys", strf("%s from ~/.ssh", text_count(count, "file")), true);
    else
        note_left_out(g, "ssh keys",
                      !g->secrets_allowed ? NO_CREDENTIALS
                      : g->git_over_ssh   ? "~/.ssh is empty"
                                          : "git uses https; see SAGENT_GIT_PROTOCOL");
}
