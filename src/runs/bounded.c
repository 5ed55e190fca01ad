/* Files that the sandbox can fill, and that therefore keep only their start and their end. */
#include <fcntl.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/runs/journal.h"

static const char *part_path(const char *path, int64_t part)
{
    return part > 0 ? strf("%s.%lld", path, (long long)part) : path;
}

/* The lowest and the highest number among the parts after `after`; both 0 if there is none. */
static void find_parts(const char *path, int64_t after, int64_t *next, int64_t *last)
{
    const StrVec names = folder_list(path_parent(path));
    *next = *last = 0;
    EACH (name, &names) {
        const char *ending = str_after(*name, strf("%s.", path_name(path)));
        int64_t part = 0;
        if (!ending || !str_to_number(ending, INT64_MAX - 1, &part) || part <= after)
            continue;
        *next = *next && *next < part ? *next : part;
        *last = part > *last ? part : *last;
    }
}

ReadPosition bounded_end(const char *path)
{
    int64_t next = 0, last = 0;
    struct stat info;
    find_parts(path, 0, &next, &last);
    return (ReadPosition){last, stat(part_path(path, last), &info) == 0 ? info.st_size : 0};
}

bool bounded_append(const char *path, const void *bytes, size_t len, size_t part_size)
{
    POOL_SCOPE;
    ReadPosition end = bounded_end(path);
    if (end.offset >= (int64_t)part_size && ++end.part > 2)
        unlink(part_path(path, end.part - 2));
    return file_append(part_path(path, end.part), bytes, len);
}

bool bounded_read(const char *path, ReadPosition *position, Buf *bytes, bool *has_gap)
{
    *bytes = buf_of("");
    *has_gap = false;
    buf_reserve(bytes, MIB);
    for (;;) {
        int64_t next = 0, last = 0;
        find_parts(path, position->part, &next,
                   &last); /* first, since a part is whole once it has a successor */
        AUTO_FD file = open(part_path(path, position->part), O_RDONLY | O_CLOEXEC);
        const ssize_t len = pread(file, bytes->data, MIB, (off_t)position->offset);
        bytes->len = len > 0 ? (size_t)len : 0;
        bytes->data[bytes->len] = '\0';
        position->offset += (int64_t)bytes->len;
        if (len > 0 || !next)
            return len > 0;
        *has_gap |= file < 0 || next > position->part + 1;
        *position = (ReadPosition){next, 0};
    }
}
