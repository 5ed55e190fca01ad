/* sagent's end of the pipes to the reaper. */
#include <stdio.h>
#include <unistd.h>

#include "session.h"

void reaper_note(const Reaper *reaper, OrderKind kind, pid_t process)
{
    fd_write(reaper->orders, &(Order){kind, process}, sizeof(Order));
}

void reaper_order(const Reaper *reaper, OrderKind kind)
{
    reaper_note(reaper, kind, 0);
}

bool reaper_start_call(const Reaper *reaper, Child *call, Error *err)
{
    if (!child_start(call, err))
        return false;
    reaper_note(reaper, ORDER_NOTE_CALL, call->pid);
    return true;
}

bool reaper_drain(Reaper *reaper)
{
    char wakeups[4096];
    const ssize_t len = read(reaper->wakeups, wakeups, sizeof wakeups);
    if (len == 0)
        fd_close(&reaper->wakeups);
    /* Any other bytes are warnings that it could not save, because the disk is full. */
    for (ssize_t i = 0; i < len; i++)
        if (wakeups[i])
            fputc(wakeups[i], stderr);
    return len > 0;
}

void reaper_dismiss(Reaper *reaper)
{
    reaper_order(reaper, ORDER_LEAVE);
    fd_close(&reaper->orders);
    fd_close(&reaper->wakeups);
}
