#include "forwards.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/signals.h"

#define PORTS_FOLDER "ports"

enum { RELEASE_MS = 3000, PAUSE_MS = 5, MOST_LISTENING = 1000 };

static const char *const kind_names[] = {
    [PORT_PUBLISHED] = "published", [PORT_FOUND] = "found", [PORT_LINKED] = "linked", [PORT_OF_HOST] = "host"};

static const char *file_of(const Run *run, const Port *port)
{
    return strf("%s/" PORTS_FOLDER "/%s-%d-%d", run->folder, kind_names[port->kind], port->on_host,
                port->inside);
}

int forward_record(const Run *run, const Port *port, Error *err)
{
    const char *pid = strf("%d", (int)getpid());
    AUTO_FD file = file_open(file_of(run, port), O_RDWR | O_TRUNC, err);
    if (file >= 0 && !(lock_wait(file) && fd_write(file, pid, buf_of(pid).len))) {
        error_set_errno(err, "cannot write to %s", run->folder);
        return -1;
    }
    return fd_take(&file);
}

bool forward_is_recorded(const Run *run, const Port *port)
{
    return file_exists(file_of(run, port));
}

void forward_forget(const Run *run, const Port *port)
{
    unlink(file_of(run, port));
}

Ports channel_ports(const Run *run)
{
    Ports ports = {0};
    const StrVec names = folder_list(path_join(run->folder, PORTS_FOLDER));
    EACH (name, &names) {
        const StrVec parts = str_split(*name, "-");
        int64_t on_host = 0, inside = 0;
        if (parts.len != 3 || !str_to_number(parts.items[1], UINT16_MAX, &on_host) ||
            !str_to_number(parts.items[2], UINT16_MAX, &inside))
            continue;
        EACH_IN_ARRAY (kind, kind_names) {
            const Port port = {(int)on_host, (int)inside, (PortKind)(kind - kind_names)};
            if (str_eq(*kind, parts.items[0]) && lock_is_held(file_of(run, &port)))
                PUSH(&ports, port);
        }
    }
    return ports;
}

void channel_remove(const Run *run, const Port *port)
{
    const char *path = file_of(run, port);
    int64_t pid = 0;
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (!str_to_number(file_text(path), INT32_MAX, &pid) || !lock_is_held(path) || unlink(path) != 0)
        return;
    kill((pid_t)pid, SIGHUP);
    for (const int64_t deadline = clock_ms() + RELEASE_MS; !lock_try(file) && clock_ms() < deadline;)
        signals_sleep(PAUSE_MS);
}

void channels_stop(const Run *run)
{
    const Ports ports = channel_ports(run);
    EACH (port, &ports)
        channel_remove(run, port);
}

PortNumbers port_numbers_parse(const char *text)
{
    PortNumbers ports = {0};
    const StrVec words = str_split(text, " \n");
    int64_t port = 0;
    EACH (word, &words)
        if (str_to_number(*word, UINT16_MAX, &port) && port > 0 && ports.len < MOST_LISTENING)
            PUSH(&ports, (int)port);
    return ports;
}

bool channel_listening(const Run *run, PortNumbers *ports, Error *err)
{
    const Engine engine = run_engine(run);
    Child list = engine_exec_call(&engine, run->record.container, STRINGS(SANDBOX_GUEST, "listening"));
    if (!child_run(&list, err))
        return false;
    *ports = port_numbers_parse(buf_text(&list.out));
    return true;
}
