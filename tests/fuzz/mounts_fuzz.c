/* A list of mounts: none that is accepted shows the home folder or the engine, or adds a field to --mount. */
#include <string.h>

#include "fuzz.h"
#include "sagent/base/path.h"
#include "sagent/plan/argv.h"

/* As the engines read it. */
static StrVec csv_fields(const char *line)
{
    StrVec fields = {0};
    Buf field = {0};
    for (bool quoted = false;; line++) {
        if (quoted && line[0] == '"' && line[1] == '"') {
            buf_putc(&field, *line++);
        } else if (*line == '"') {
            quoted = !quoted;
        } else if (*line && (quoted || *line != ',')) {
            buf_putc(&field, *line);
        } else {
            vec_push(&fields, buf_text(&field));
            field = (Buf){0};
            if (!*line)
                return fields;
        }
    }
}

static void check_mount(const Facts *facts, const Mount *mount)
{
    const StrVec fields = csv_fields(mount_option(mount));
    EXPECT(fields.len == (mount->writable ? 3 : 4));
    EXPECT(str_eq(str_after(fields.items[1], "source="), mount->source));
    EXPECT(str_eq(str_after(fields.items[2], "target="), mount->target));
    EXPECT(mount->source[0] == '/');
    EXPECT(!path_within(facts->home, mount->source) &&
           !path_within(facts->engine_sockets.items[0], mount->source));
}

void fuzz(const Buf *input)
{
    Launch launch = ordinary_launch();
    Error err = {0};
    Value *value = &launch.settings.values[SET_EXTRA_MOUNTS];
    if (!setting_apply(SET_EXTRA_MOUNTS, input->data, value, &err)) {
        EXPECT(is_clear(&err));
        return;
    }
    EACH (item, &value->items) {
        const MountSpec spec = mount_spec(*item);
        PUSH(&launch.facts.extra_mounts,
             (WantedFolder){{spec.path, spec.path, .exists = true, .is_folder = true}, spec.writable});
    }
    if (!make_plan(&launch, &err)) {
        EXPECT(is_clear(&err));
        return;
    }
    EACH (mount, &launch.plan.mounts)
        if (mount->kind == MOUNT_FOLDER)
            check_mount(&launch.facts, mount);
}
