/* A few lines that tell the agent where it runs. */
#include "internal.h"
#include "sagent/base/text.h"
#include "sagent/sys/report.h"

enum { MOST_NAMED = 10 };

static void add_names(Buf *brief, const char *lead, const StrVec *names, const char *end)
{
    if (names->len == 0)
        return;
    buf_printf(brief, "- %s", lead);
    for (size_t i = 0; i < names->len && i < MOST_NAMED; i++)
        buf_printf(brief, "%s%s", i ? ", " : " ", text_excerpt(names->items[i]));
    buf_printf(brief, "%s. %s\n", names->len > MOST_NAMED ? " and more" : "", end);
}

static void describe_files(const Gathering *g, Buf *brief)
{
    StrVec others = {0}, private_folders = {0};
    EACH (mount, &g->plan->mounts)
        if (mount->kind == MOUNT_FOLDER && str_eq(mount->source, mount->target) &&
            !plan_mount_is_inner(g->plan, mount) && !plan_mount_is_shared_folder(g->plan, mount) &&
            !str_eq(mount->target, g->plan->workspace))
            vec_push(&others, mount->target);
    EACH (folder, &g->facts->private_folders)
        vec_push(&private_folders, folder->name);
    buf_printf(
        brief,
        "- The project's folder is %s. Your home folder is not the user's, and lasts between runs; all else is lost at exit.\n",
        setting_on(g->settings, SET_READ_ONLY) ? "read-only"
        : g->facts->copy_tree                  ? "a private copy, which the user reviews later"
                                               : "the user's own, so your edits reach them at once");
    add_names(brief, "Also shared with the user:", &others, "You see no other file of theirs.");
    add_names(brief, "These are your own versions, and start empty:", &private_folders,
              "Install into them without removing the folders themselves.");
}

static const char *network_text(const Gathering *g)
{
    if (g->plan->offline)
        return "There is no network.";
    if (!g->plan->unrouted)
        return "The network is open.";
    return strf(
        "The only way out is the proxy in HTTPS_PROXY, which allows %s. A 403 from it, such as \"CONNECT "
        "tunnel failed\" or \"fetch failed\", is the policy's refusal. Do not look for a way round: ask the "
        "user to run `sagent network allow HOST` in the project's folder, which takes effect at once.",
        setting_network(g->settings) == NETWORK_INTERNET ? "public addresses"
                                                         : setting_text(g->settings, SET_NETWORK_ALLOW));
}

const char *brief_text(const Gathering *g)
{
    if (!setting_on(g->settings, SET_BRIEF))
        return NULL;
    Buf brief = buf_of("You run in a sagent sandbox, a Debian container on the user's computer.\n");
    describe_files(g, &brief);
    buf_puts(&brief,
             "- `npm install -g`, `pip install` and `uv tool install` last. sudo runs only apt, apt-get and "
             "dpkg, and what they install is lost at exit; the user keeps a package with "
             "SAGENT_APT_PACKAGES. Version files such as .nvmrc take effect at the next launch.\n");
    buf_printf(&brief, "- %s\n- %s\n", network_text(g),
               g->plan->nested ? "docker, docker compose and podman run containers within the sandbox."
                               : "Containers are off; the user turns them on with --docker.");
    buf_puts(
        &brief,
        "- To open a server of yours in their browser, the user runs `sagent ports add PORT`. To let you reach one "
        "on their computer, they run `sagent ports add --host PORT`. For another file, folder or variable, "
        "ask them to run `sagent restart` with --mount PATH or --env NAME, which keeps this conversation.\n");
    return buf_text(&brief);
}
