/* What is known of an engine's networks. It is true of the running daemon and not of a home folder, so it is
 * kept in the user's runtime folder where there is one. */
#include <unistd.h>

#include "network.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

/* The number is the layout's version. */
#define NOTES_FOLDER "network-notes-1"

enum { KEPT_SECONDS = 24 * 60 * 60 };

const char *note_path(const Engine *engine, const char *topic)
{
    const char *runtime = env_or("XDG_RUNTIME_DIR", "");
    const char *which = hash_short(strf("%s\n%s\n%s", engine->endpoint, engine->hostname, engine->storage));
    const char *below = strf(NOTES_FOLDER "/%s/%s", which, topic);
    struct stat info;
    const bool is_ours = *runtime == '/' && stat(runtime, &info) == 0 && info.st_uid == geteuid();
    return is_ours ? strf("%s/sagent/%s", runtime, below) : place_state(below);
}

/* A restarted daemon may have other firewall settings. */
static const char *first_line(const Engine *engine, const char *depends_on)
{
    const char *boot = file_text("/proc/sys/kernel/random/boot_id");
    return strf("%s\n",
                hash_short(strf("%s%s\n%s\n%s", boot, engine->title, engine_daemon_stamp(engine), depends_on)));
}

const char *note_read(const Engine *engine, const char *topic, const char *depends_on)
{
    const char *path = note_path(engine, topic);
    const char *text = str_after(file_text(path), first_line(engine, depends_on));
    const int64_t age = clock_now() - file_modified(path);
    return text && age >= 0 && age <= KEPT_SECONDS ? text : "";
}

void note_write(const Engine *engine, const char *topic, const char *depends_on, const char *text)
{
    const Buf content = buf_of(strf("%s%s", first_line(engine, depends_on), text));
    file_write(note_path(engine, topic), &content, 0600, NULL);
}
