/* The log: the gate's lines, kept on the host for each workspace, in two files of bounded size. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "sagent/network/network.h"

#define LARGEST_LOG MIB

static const char *log_path(const char *workspace, bool older)
{
    return project_store_at(workspace, older ? STORE_OLDER_NETWORK_LOG : STORE_NETWORK_LOG);
}

bool log_entry_parse(const char *line, LogEntry *entry)
{
    const StrVec words = str_split(line, " ");
    if (words.len != 6)
        return false;
    *entry = (LogEntry){.verdict = words.items[1], .host = words.items[2]};
    return str_to_number(words.items[0], INT64_MAX / 1000, &entry->time) && str_only(entry->verdict, LETTERS) &&
           str_only(entry->host, LETTERS DIGITS "-_.:") &&
           str_to_number(words.items[3], INT32_MAX, &entry->port) &&
           str_to_number(words.items[4], INT64_MAX, &entry->sent) &&
           str_to_number(words.items[5], INT64_MAX, &entry->received);
}

bool log_entry_is_refusal(const LogEntry *entry)
{
    return strings_have(STRINGS("unlisted", "private", "mismatch"), entry->verdict);
}

void network_log_append(const char *workspace, const char *lines)
{
    const char *path = log_path(workspace, false);
    AUTO_FD log = file_open(path, O_WRONLY | O_APPEND, NULL);
    struct stat opened, named;
    if (log < 0 || !fd_write(log, lines, strlen(lines)) || fstat(log, &opened) != 0 ||
        (size_t)opened.st_size < LARGEST_LOG)
        return;
    /* Of two sandboxes that find it full, only the first moves it. */
    if (lock_try(log) && stat(path, &named) == 0 && named.st_ino == opened.st_ino)
        rename(path, log_path(workspace, true));
}

LogEntries network_log_read(const char *workspace)
{
    LogEntries entries = {0};
    LogEntry entry;
    const StrVec lines = str_split(
        strf("%s\n%s", file_text(log_path(workspace, true)), file_text(log_path(workspace, false))), "\n");
    EACH (line, &lines)
        if (log_entry_parse(*line, &entry))
            PUSH(&entries, entry);
    return entries;
}
