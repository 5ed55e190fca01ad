/* Listing, making and removing volumes. */
#include "call.h"

enum { GATE_REMOVAL_TRIES = 10 };

bool engine_volumes(const Engine *engine, StrVec *names, Error *err)
{
    Child list = engine_call(engine, "volume", "ls", "--quiet");
    return engine_lines(&list, names, err);
}

bool engine_volume_holders(const Engine *engine, const StrVec *volumes, StrVec *holders, Error *err)
{
    Child list = engine_call(engine, "ps", "--all", "--format", "{{.Names}}");
    EACH (volume, volumes)
        vec_add(&list.argv, "--filter", strf("volume=%s", *volume));
    return engine_lines(&list, holders, err);
}

/* Never forced: Podman would remove a sandbox that has started meanwhile. */
bool engine_remove_volumes(const Engine *engine, const StrVec *volumes, Error *err)
{
    Child remove = engine_call(engine, "volume", "rm");
    vec_extend(&remove.argv, volumes->items);
    remove.timeout_ms = 0;
    return volumes->len == 0 || child_run(&remove, err);
}

Child engine_gate_volume_call(const Engine *engine, const char *gate)
{
    return engine_call(engine, "volume", "create", "--label", LABEL_ROLE "=gate", gate);
}

/* The volume can go only after both containers, whose own removal may still be under way. */
void engine_remove_gate_volume(const Engine *engine, const char *gate)
{
    for (int tries = 0; tries < GATE_REMOVAL_TRIES; tries++) {
        Child remove = engine_call(engine, "volume", "rm", "--force", gate);
        remove.is_cleanup = true;
        if (child_run(&remove, NULL) || remove.end != CHILD_EXITED)
            return;
        engine_remove(engine, gate);
    }
}
