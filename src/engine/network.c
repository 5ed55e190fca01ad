/* Giving a container the open network, and no way to another container. */
#include "network.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sagent/sys/file.h"
#include "sagent/sys/os.h"

#define PROBE_TOPIC "probed"

enum { TAKEN_SECONDS = 60, TAKEN_NEIGHBOURS = 15 };

const char *engine_network(const Engine *engine)
{
    static const char *const names[] = {
        [NETWORKS_ONE] = "sagent",
        [NETWORKS_LEASED] = "sagent-0",
        [NETWORKS_PASTA] = "pasta",
        /* Whatever containers.conf says: other sandboxes publish their ports on that loopback. */
        [NETWORKS_SLIRP] = "slirp4netns:allow_host_loopback=false",
        [NETWORKS_SHARED] = "bridge",
    };
    return names[engine->networks];
}

static const char *taken_topic(const char *name)
{
    return strf("%s.taken", name);
}

/* The lock keeps our own launches from trying the same one. The engine itself refuses anybody else's. */
static bool lease_slot(const Engine *engine, int *slot, int *lease, Error *err)
{
    for (*slot = 0; *slot < NETWORK_SLOTS; ++*slot) {
        const char *name = network_name(*slot);
        if (clock_now() - file_modified(note_path(engine, taken_topic(name))) < TAKEN_SECONDS) {
            *slot += TAKEN_NEIGHBOURS; /* whoever has it may well have the next ones too */
            continue;
        }
        *lease = file_open(note_path(engine, strf("%s.lease", name)), O_RDWR, err);
        if (*lease < 0)
            return false;
        if (lock_try(*lease))
            return true;
        fd_close(lease);
    }
    return fail(err, "all %d networks for sandboxes on %s are in use\nend some sandboxes", NETWORK_SLOTS,
                engine->title);
}

/* Docker's bridge shows on this computer, which tells of a pruned network without a call. */
static bool may_be_gone(const Engine *engine, const char *id)
{
    return engine->networks == NETWORKS_ONE && engine->shares_kernel &&
           !file_exists(strf("/sys/class/net/br-%.12s", id));
}

static bool find_id(const Engine *engine, int slot, const char **id, Error *err)
{
    *id = note_read(engine, network_name(slot), "");
    if (**id && engine->cache && !may_be_gone(engine, *id))
        return true;
    if (!network_provide(engine, slot, id, err))
        return false;
    note_write(engine, network_name(slot), "", *id);
    return true;
}

static bool take_seat(const Engine *engine, NetworkSeat *seat, const char **id, Error *err)
{
    int slot = NO_SLOT;
    if (engine->networks == NETWORKS_LEASED && !lease_slot(engine, &slot, &seat->lease, err))
        return false;
    seat->network = network_name(slot);
    return find_id(engine, slot, id, err);
}

static bool check_enforced(const Engine *engine, const char *image, const char *id, Error *err)
{
    /* Leased networks are all alike, so one probe speaks for them all. */
    const bool leased = engine->networks == NETWORKS_LEASED;
    const char *subject = leased ? "" : id, *other = id;
    if (*note_read(engine, PROBE_TOPIC, subject))
        return true;
    NetworkSeat second = {.lease = -1};
    const bool apart =
        (!leased || take_seat(engine, &second, &other, err)) && network_probe(engine, image, id, other, err);
    if (apart)
        note_write(engine, PROBE_TOPIC, subject, "apart");
    else
        engine_network_failed(engine, &second, error_text(err));
    engine_leave_network(&second);
    return apart;
}

/* The network goes by its id, so that one which replaces it under the same name is never used unexamined. */
static bool find_options(const Engine *engine, const char *image, NetworkSeat *seat, StrVec *options,
                         Error *err)
{
    /* Of several first launches, one does the work. */
    AUTO_FD turn = file_open(note_path(engine, "lock"), O_RDWR, err);
    if (turn < 0)
        return false;
    if (!lock_wait(turn))
        return fail(err, "interrupted");
    const char *id = NULL;
    if (!take_seat(engine, seat, &id, err) || !check_enforced(engine, image, id, err))
        return false;
    StrVec resolver = {0};
    if (!engine->is_podman && !network_add_resolver(engine, image, &resolver, err))
        return false;
    vec_push(options, id);
    vec_extend(options, resolver.items);
    return true;
}

/* The index of the value of the first --network, or 0. sagent's options come before any word of the user's. */
static size_t find_network_word(const StrVec *argv)
{
    for (size_t at = 1; at < argv->len; at++)
        if (str_eq(argv->items[at - 1], "--network"))
            return at;
    return 0;
}

bool engine_join_network(const Engine *engine, const char *image, Child *run, NetworkSeat *seat, Error *err)
{
    *seat = (NetworkSeat){.lease = -1};
    const size_t at = find_network_word(&run->argv);
    if ((engine->networks != NETWORKS_ONE && engine->networks != NETWORKS_LEASED) ||
        !str_eq(run->argv.items[at], engine_network(engine)))
        return true;
    StrVec argv = {0};
    for (size_t before = 0; before < at; before++)
        vec_push(&argv, run->argv.items[before]);
    Error failure = {0};
    for (int tries = 1; !find_options(engine, image, seat, &argv, &failure); tries++) {
        /* The probe's containers can find a network gone or taken, like any other. */
        const bool again = engine_network_failed(engine, seat, error_text(&failure));
        engine_leave_network(seat);
        if (!again || tries == MOST_NETWORK_TRIES)
            return fail(err, "%s", error_text(&failure));
    }
    vec_extend(&argv, run->argv.items + at + 1);
    run->argv = argv;
    return true;
}

void engine_leave_network(NetworkSeat *seat)
{
    if (seat->network)
        fd_close(&seat->lease);
    seat->network = NULL;
}

bool engine_network_failed(const Engine *engine, const NetworkSeat *seat, const char *complaint)
{
    if (!seat->network)
        return false;
    const bool taken = engine->networks == NETWORKS_LEASED && (strstr(complaint, "failed to find free IP") ||
                                                               strstr(complaint, "no IP addresses available"));
    const bool gone =
        strstr(complaint, "network") && (strstr(complaint, "not found") || strstr(complaint, "could not find"));
    if (taken)
        note_write(engine, taken_topic(seat->network), "", "");
    if (gone)
        unlink(note_path(engine, seat->network));
    return taken || gone;
}
