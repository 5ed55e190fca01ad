/* Opening a store after a crash or a full disk has cut some of its files short. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/path.h"
#include "sagent/report.h"

enum { CHECKSUM_SIZE = 20 };

bool file_ensure(const char *path, const char *text, Error *err)
{
    const Buf content = buf_of(text);
    return str_eq(file_text(path), text) || file_write(path, &content, 0600, err);
}

/* git names a pack after its checksum, and repeats that near the end of both of its files. */
static bool has_checksum(const char *stem, const char *ending, int checksums_from_end)
{
    unsigned char bytes[CHECKSUM_SIZE];
    AUTO_FD file = open(strf("%s%s", stem, ending), O_RDONLY | O_CLOEXEC);
    if (lseek(file, (off_t)-checksums_from_end * CHECKSUM_SIZE, SEEK_END) < 0 ||
        read(file, bytes, sizeof bytes) != CHECKSUM_SIZE)
        return false;
    Buf digits = {0};
    EACH_IN_ARRAY (byte, bytes)
        buf_printf(&digits, "%02x", *byte);
    return str_ends(stem, digits.data);
}

static void set_aside(const Store *store, const char *stem)
{
    const char *aside = path_join(store->folder, "damaged");
    folder_make(aside, NULL);
    EACH_STRING (ending, STRINGS(".pack", ".idx"))
        rename(strf("%s%s", stem, *ending), strf("%s/%s%s", aside, path_name(stem), *ending));
}

void store_mend(const Store *store)
{
    POOL_SCOPE;
    const char *packs = path_join(store_git_folder(store), "objects/pack");
    const StrVec names = folder_list(packs);
    StrVec damaged = {0};
    EACH (name, &names) {
        const char *stem = path_join(packs, str_before(*name, "."));
        if (str_ends(*name, ".idx") && !(has_checksum(stem, ".pack", 1) && has_checksum(stem, ".idx", 2)))
            vec_push(&damaged, stem);
        else if (str_starts(*name, "tmp_"))
            unlink(path_join(packs, *name));
    }
    /* It vouches for contents that are gone, and a new checkpoint would lack them too. */
    if (damaged.len > 0 || names.len == 0)
        tree_remove(path_join(store->folder, LATEST_FOLDER));
    EACH (stem, &damaged)
        set_aside(store, *stem);
    if (damaged.len > 0)
        report_warning("earlier checkpoints of this folder are damaged, and may not open; new ones are whole");
}
