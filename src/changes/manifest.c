/* A manifest is a line of its own, then "KIND MODE STAMP BLOB PATH" and a NUL for each entry. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sagent/checkpoint.h"
#include "sagent/path.h"

#define HEADING "sagent manifest 1\n"

static int compare_with_path(const void *path, const void *entry)
{
    return strcmp(path, ((const Entry *)entry)->path);
}

const Entry *manifest_find(const Manifest *manifest, const char *path)
{
    return manifest && manifest->items
               ? bsearch(path, manifest->items, manifest->len, sizeof(Entry), compare_with_path)
               : NULL;
}

Buf manifest_print(const Manifest *manifest)
{
    Buf text = buf_of(HEADING);
    EACH (entry, manifest) {
        char fields[80];
        snprintf(fields, sizeof fields, "%c %o %" PRIx64 " %s ", (char)entry->kind, entry->mode, entry->stamp,
                 entry->blob);
        buf_puts(&text, fields);
        buf_add(&text, entry->path, strlen(entry->path) + 1);
    }
    return text;
}

static bool parse_entry(const char *record, Entry *entry)
{
    char *rest = NULL;
    if (!*record || !strchr("fldx", *record))
        return false;
    *entry = (Entry){.kind = (EntryKind)*record, .mode = (unsigned)strtoul(record + 1, &rest, 8)};
    entry->stamp = strtoull(rest, &rest, 16);
    const char *space = *rest ? strchr(rest + 1, ' ') : NULL;
    if (!space || space - rest > 41)
        return false;
    entry->blob = str_copy(rest + 1, (size_t)(space - rest - 1));
    entry->path = space + 1;
    return str_only(entry->blob, HEX_DIGITS "-") && *entry->path && (*entry->path != '/') &&
           (!strstr(entry->path, "..") || path_stays_inside(entry->path));
}

bool manifest_parse(const Buf *text, Manifest *manifest)
{
    *manifest = (Manifest){0};
    if (!str_starts(buf_text(text), HEADING))
        return false;
    for (size_t at = strlen(HEADING); at < text->len; at += strlen(text->data + at) + 1) {
        Entry entry;
        if (!parse_entry(text->data + at, &entry))
            return false;
        PUSH(manifest, entry);
    }
    return true;
}

bool entries_equal(const Entry *a, const Entry *b)
{
    return a && b ? a->kind == b->kind && a->mode == b->mode && str_eq(a->blob, b->blob) : a == b;
}

Changes manifest_compare(const Manifest *before, const Manifest *after)
{
    Changes changes = {0};
    for (size_t i = 0, j = 0; i < before->len || j < after->len;) {
        const int order = i == before->len  ? 1
                          : j == after->len ? -1
                                            : strcmp(before->items[i].path, after->items[j].path);
        const char *path = order <= 0 ? before->items[i].path : after->items[j].path;
        const Change change = {path, order <= 0 ? &before->items[i++] : NULL,
                               order >= 0 ? &after->items[j++] : NULL};
        if (!entries_equal(change.before, change.after))
            PUSH(&changes, change);
    }
    return changes;
}

/* In any letter case, as on macOS. */
const char *path_in_git(const char *path)
{
    for (const char *part = path; part; part = strchr(part, '/') ? strchr(part, '/') + 1 : NULL)
        if (strncasecmp(part, ".git", 4) == 0 && (!part[4] || part[4] == '/'))
            return part + 4 + (part[4] == '/');
    return NULL;
}

const char *changes_summary(const Changes *changes)
{
    static const char *const verbs[] = {"added", "changed", "deleted"};
    size_t counts[COUNT(verbs)] = {0};
    bool in_git = false;
    EACH (change, changes) {
        const bool only_a_folder = (!change->before || change->before->kind == ENTRY_FOLDER) &&
                                   (!change->after || change->after->kind == ENTRY_FOLDER);
        const bool holds_next =
            change + 1 < changes->items + changes->len && path_within(change[1].path, change->path);
        if (path_in_git(change->path)) /* `git status` alone rewrites the index */
            in_git |= !str_eq(path_in_git(change->path), "index");
        else if (!only_a_folder || !holds_next)
            counts[!change->before ? 0 : change->after ? 1 : 2]++;
    }
    StrVec parts = {0};
    for (size_t i = 0; i < COUNT(verbs); i++)
        vec_add(&parts, counts[i] ? strf("%zu %s", counts[i], verbs[i]) : NULL);
    vec_add(&parts, in_git ? "git's data changed" : NULL);
    return strings_join(parts.items, ", ");
}
