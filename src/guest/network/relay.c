/* A port that the engine publishes arrives on the sandbox's outer address, and most dev servers listen on its
 * loopback alone. A relay joins the two. */
#include "../guest.h"

bool relays_start(const Handover *handover, Error *err)
{
    const Json *relays = handover->relays;
    EACH_JSON (relay, relays)
        if (!daemon_start(
                STRINGS("socat", "-t", "3600",
                        strf(handover->unrouted ? "UNIX-LISTEN:" SANDBOX_GATE "/%s.sock,fork,backlog=128"
                                                : "TCP4-LISTEN:%s,fork,reuseaddr,nodelay,backlog=128",
                             relay->string),
                        strf("TCP:localhost:%d,nodelay", relay->valueint)),
                err))
            return false;
    return true;
}
