/* On any network but its default bridge, Docker names a resolver of its own on the container's loopback. gVisor
 * cannot reach that one, and builders of nested images replace it with a public one. So containers get the
 * resolv.conf of the default bridge. */
#include <string.h>

#include "network.h"
#include "sagent/base/hash.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define RESOLV_CONF "/etc/resolv.conf"
#define TOPIC "resolver"

bool network_add_resolver(const Engine *engine, const char *image, StrVec *options, Error *err)
{
    /* Docker makes it from these, which change when a laptop joins another network. */
    const char *sources = strf("%s%s", file_text(RESOLV_CONF), file_text("/run/systemd/resolve/resolv.conf"));
    const char *text = note_read(engine, TOPIC, sources);
    if (!*text) {
        const Helper helper = {.image = image, .command = STRINGS("cat", RESOLV_CONF)};
        Child cat = helper_child_on(engine, &helper, "bridge");
        cat.timeout_ms = network_patience_ms(engine);
        if (!child_run(&cat, err))
            return fail_within(err, "cannot find the engine's name servers");
        text = strf("%s\n", buf_text(&cat.out));
        note_write(engine, TOPIC, sources, text);
    }
    /* Named after its content, because an engine in a VM loses a mounted file that is replaced. */
    const char *path = place_state(strf("resolvers-1/%s", hash_short(text)));
    const Buf content = buf_of(text);
    if (!str_eq(file_text(path), text) && !file_write(path, &content, 0644, err))
        return false;
    vec_add(options, "--mount", engine_bind_option(path, RESOLV_CONF, false));
    return true;
}
