/* The build context, written out of the binary. */
#include <string.h>

#include "internal.h"
#include "sagent/base/embedded.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"

/* Modes are part of the engine's layer cache and end up in the image, so they ignore the umask. */
static bool write_into(const char *context, const char *name, const Buf *content, Error *err)
{
    const char *path = path_join(context, name);
    if (!file_write(path, content, str_starts(buf_text(content), "#!") ? 0755 : 0644, err))
        return false;
    while (!str_eq(path = path_parent(path), context))
        chmod(path, 0755);
    return true;
}

/* Scoped, or the archive would stay in memory for as long as the sandbox runs. */
static bool copy_archive(const char *context, const char *path)
{
    POOL_SCOPE;
    Buf archive = {0};
    return (!*path || file_read(path, LARGEST_ARCHIVE, &archive, NULL)) &&
           write_into(context, "buildkit.tar.gz", &archive, NULL);
}

bool context_write(const char *context, const Image *image, const char *dockerfile, Error *err)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        Buf content = {0};
        buf_add(&content, file->content, file->len);
        if (!write_into(context, file->path, &content, err))
            return false;
    }
    if (!copy_archive(context, strstr(dockerfile, "buildkit.tar.gz") ? image->buildkit_archive : ""))
        return fail_errno(err, "cannot copy the BuildKit archive to %s", context);
    const Buf instructions = buf_of(dockerfile), certificates = buf_of(image->certificates);
    return write_into(context, "Dockerfile", &instructions, err) &&
           write_into(context, "certificates.pem", &certificates, err);
}
