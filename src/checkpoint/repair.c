/* Opening a store after a crash or a full disk has cut some of its files short. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/report.h"

enum { CHECKSUM_SIZE = 20 };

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
    const char *aside = store_path(store, CONTENTS_LINK "/damaged");
    folder_make(aside, NULL);
    EACH_STRING (ending, STRINGS(".pack", ".idx"))
        rename(strf("%s%s", stem, *ending), strf("%s/%s%s", aside, path_name(stem), *ending));
}

static void remove_unfinished(const Store *store, const char *part)
{
    const char *folder = store_path(store, part);
    const StrVec names = folder_list(folder);
    EACH (name, &names) /* a .keep that is left behind would stop git from writing the same pack again */
        if (str_starts(*name, "tmp_") || str_ends(*name, ".tmp") || str_ends(*name, ".keep") ||
            str_starts(*name, "fast_import_crash"))
            unlink(path_join(folder, *name));
}

void store_repair(Store *store)
{
    POOL_SCOPE;
    const char *packs = store_path(store, PACKS_FOLDER);
    const StrVec names = folder_list(packs);
    StrVec damaged = {0};
    EACH (name, &names) {
        const char *stem = path_join(packs, str_before(*name, "."));
        if (str_ends(*name, ".idx") && !(has_checksum(stem, ".pack", 1) && has_checksum(stem, ".idx", 2)))
            vec_push(&damaged, stem);
    }
    if (damaged.len > 0 || names.len == 0 || !file_exists(store_path(store, BLOCKS_FOLDER)))
        store_forget_stamps(store);
    folder_make(store_path(store, BLOCKS_FOLDER), NULL);
    EACH (stem, &damaged)
        set_aside(store, *stem);
    if (damaged.len > 0)
        report_warning("earlier checkpoints of this folder are damaged, and may not open; new ones are whole");
    EACH_STRING (part, STRINGS(PACKS_FOLDER, GIT_FOLDER, LATEST_FOLDER, "runs"))
        remove_unfinished(store, *part);
    unlink(store_path(store, BLOCKS_FOLDER "/" UNFINISHED_BLOCK));
    saved_modes_recover(NULL);
}
