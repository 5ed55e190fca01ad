/* A manifest as text: a line with its format, then "KIND MODE STAMP IDENTITY SIZE [@TIME] CONTENT PATH" and a
 * NUL for each entry. The mode is in octal and the other numbers in hex. Format 2 has no times. Format 1 has no
 * identity and size either, and is in strcmp's order. Numbers are read and written by hand, since a launch
 * waits for a million of them. */
#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/checkpoint/manifest.h"

#define HEADING "sagent manifest %d\n"

enum { OCTAL = 3, HEX = 4 /* bits to a digit */, MOST_DIGITS = 22, LONGEST_ID = 64 };

static char *put_number(char *end, uint64_t number, unsigned bits)
{
    *--end = ' ';
    do
        *--end = HEX_DIGITS[number & ((1U << bits) - 1)];
    while (number >>= bits);
    return end;
}

Buf manifest_print(const Manifest *manifest, ManifestStyle style)
{
    Buf text = buf_of(strf(HEADING, MANIFEST_FORMAT));
    EACH (entry, manifest) {
        char fields[6 * MOST_DIGITS], *const end = fields + sizeof fields, *start = end;
        if (entry->modified_ns > 0) {
            start = put_number(start, (uint64_t)entry->modified_ns, HEX);
            *--start = '@';
        }
        start = put_number(put_number(start, (uint64_t)entry->size, HEX), entry->identity, HEX);
        start =
            put_number(start, style == PRINT_WITH_STAMPS || entry_is_left_out(entry) ? entry->stamp : 0, HEX);
        start = put_number(start, entry->mode, OCTAL);
        *--start = ' ';
        *--start = (char)entry->kind;
        buf_add(&text, start, (size_t)(end - start));
        buf_puts(&text, entry->content);
        buf_putc(&text, ' ');
        buf_add(&text, entry->path, strlen(entry->path) + 1);
    }
    return text;
}

/* Moves past the number and its space. `at` becomes NULL if there are none. */
static uint64_t take_number(char **at, unsigned bits)
{
    uint64_t number = 0;
    char *c = *at;
    for (; c && ((*c >= '0' && *c <= '9') || (*c >= 'a' && *c <= 'f')); c++)
        number = number << bits | (uint64_t)(*c <= '9' ? *c - '0' : *c - 'a' + 10);
    *at = c && c != *at && *c == ' ' ? c + 1 : NULL;
    return number;
}

static bool is_safe_path(const char *path)
{
    if (*path == '/')
        return (outside_kind(path) != OUTSIDE_NONE || path_in_git(path)) && is_safe_path(path + 1);
    return *path && (!strstr(path, "..") || path_stays_inside(path));
}

static bool parse_entry(char *record, int format, Entry *entry)
{
    if (!record[0] || !strchr("fldbsutrpx", record[0]) || record[1] != ' ')
        return false;
    char *at = record + 2;
    *entry = (Entry){.kind = (EntryKind)record[0], .mode = (unsigned)(take_number(&at, OCTAL) & 07777)};
    entry->stamp = take_number(&at, HEX);
    entry->identity = format > 1 ? take_number(&at, HEX) : 0;
    entry->size = format > 1 ? (int64_t)(take_number(&at, HEX) & INT64_MAX) : 0;
    if (at && *at == '@') {
        at++;
        entry->modified_ns = (int64_t)(take_number(&at, HEX) & INT64_MAX);
    }
    const size_t len = at ? strspn(at, HEX_DIGITS "+-") : 0;
    if (len == 0 || len > LONGEST_ID || at[len] != ' ')
        return false;
    at[len] = '\0';
    entry->content = at;
    entry->path = at + len + 1;
    return is_safe_path(entry->path);
}

static bool parse_entries(Buf *text, size_t at, int format, Manifest *manifest)
{
    *manifest = (Manifest){0};
    for (size_t len = 0; at < text->len; at += len + 1) {
        Entry entry;
        len = strlen(text->data + at);
        if (at + len == text->len || !parse_entry(text->data + at, format, &entry))
            return false;
        PUSH(manifest, entry);
    }
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return path_order(((const Entry *)a)->path, ((const Entry *)b)->path);
}

int manifest_parse(Buf *text, Manifest *manifest)
{
    int format = MANIFEST_FORMAT;
    while (format > 0 && !str_starts(buf_text(text), strf(HEADING, format)))
        format--;
    *manifest = (Manifest){0};
    if (!format || !parse_entries(text, strlen(strf(HEADING, format)), format, manifest))
        return 0;
    if (format == 1 && manifest->items)
        qsort(manifest->items, manifest->len, sizeof(Entry), compare_entries);
    return format;
}

bool manifest_parse_part(Buf *text, Manifest *manifest)
{
    return str_starts(buf_text(text), "sagent ") ? manifest_parse(text, manifest) != 0
                                                 : parse_entries(text, 0, MANIFEST_FORMAT, manifest);
}
