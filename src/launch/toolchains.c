/* Installing a toolchain that a project pins, or that the settings name. Every project's sandboxes run what is
 * in that volume, so it is written only by a container of the shared image that is told a language and a
 * version, and nothing else. */
#include <string.h>

#include "sagent/base/sandbox.h"
#include "sagent/settings/tools.h"
#include "session.h"

enum { LONGEST_REQUEST = 30 };

static bool may_download(const Settings *settings)
{
    return setting_network(settings) == NETWORK_ALLOWLIST
               ? strings_have(setting_list(settings, SET_NETWORK_ALLOW)->items, "@packages")
               : setting_network(settings) != NETWORK_NONE;
}

/* These are the user's choice and not the project's, so they come in any network mode, as the image does. */
static bool is_from_settings(const Settings *settings, const char *language, const char *version)
{
    const char *chosen = toolchains_chosen(settings);
    if (strstr(chosen, strf("%s=", language)))
        return strings_have(str_split(chosen, " ").items, strf("%s=%s", language, version));
    return strings_have(STRINGS("go", "rust"), language) && str_eq(version, "latest");
}

bool toolchain_install(const Launch *launch, const char *request, Buf *answer, Error *err)
{
    const StrVec words = str_split(request, " ");
    if (strlen(request) > LONGEST_REQUEST || words.len != 2 || !str_only(words.items[0], LETTERS) ||
        !str_only(words.items[1], LETTERS DIGITS "."))
        return fail(err, "the host does not serve that request");
    if (!may_download(&launch->settings) &&
        !is_from_settings(&launch->settings, words.items[0], words.items[1]))
        return fail(err, "SAGENT_NETWORK_ALLOW lacks @packages");
    Helper order = {.image = launch->image.shared_tag,
                    .command = STRINGS(SANDBOX_TOOLCHAINS_PROGRAM, "install", words.items[0], words.items[1]),
                    .workspace = launch->plan.workspace,
                    .root_with = STRINGS("CHOWN", "DAC_OVERRIDE", "FOWNER"),
                    .online = true};
    PUSH(&order.volumes,
         (HelperVolume){strf(TOOLCHAINS_VOLUME "%s", launch->plan.volumes.suffix), SANDBOX_TOOLCHAINS, true});
    Child helper = {0};
    if (!engine_run_helper(&launch->engine, &order, &helper, err))
        return helper.err.len > 0 && fail(err, "%s", str_before(buf_text(&helper.err), "\n"));
    *answer = helper.out;
    return true;
}
