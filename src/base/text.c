#include "sagent/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { EXCERPT_BYTES = 120, LONGEST_NAME = 64 };

size_t utf8_decode(const char *text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    const size_t len = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    *character = value;
    const bool surrogate = value >= 0xd800 && value <= 0xdfff;
    return value < smallest[len] || value > 0x10ffff || surrogate ? 0 : len;
}

/* C0 and C1 controls, and the marks that reorder text on screen. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

const char *text_escape(const char *text)
{
    Buf shown = {0};
    while (*text) {
        uint32_t character = 0;
        const size_t len = utf8_decode(text, &character);
        if (len == 0 || is_control(character)) {
            buf_printf(&shown, "\\x%02x", (unsigned char)*text++);
        } else {
            buf_add(&shown, text, len);
            text += len;
        }
    }
    return buf_text(&shown);
}

const char *text_excerpt(const char *text)
{
    if (strlen(text) <= EXCERPT_BYTES)
        return text_escape(text);
    return strf("%s...", text_escape(str_copy(text, EXCERPT_BYTES)));
}

const char *shell_quote(const char *word)
{
    if (str_only(word, LETTERS DIGITS "_-+=,.:/@%"))
        return word;
    if (str_eq(text_escape(word), word))
        return strf("'%s'", str_replace(word, "'", "'\\''"));
    return strf("$'%s'", text_escape(str_replace(str_replace(word, "\\", "\\\\"), "'", "\\'")));
}

const char *shell_join(const char *const *words)
{
    StrVec quoted = {0};
    EACH_STRING (word, words)
        vec_push(&quoted, shell_quote(*word));
    return strings_join(quoted.items, " ");
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edit distance, where swapping two neighbours counts once. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_NAME || columns > LONGEST_NAME)
        return SIZE_MAX;
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t best = strlen(word) < 6 ? 2 : 3;
    EACH_STRING (candidate, candidates) {
        const size_t edits = distance(str_lower(word), str_lower(*candidate));
        if (edits < best) {
            best = edits;
            nearest = *candidate;
        }
    }
    return nearest;
}

const char *text_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT(units); unit++)
        amount /= 1024;
    return str_replace(strf("%.1f %s", amount, units[unit]), ".0 ", " ");
}

const char *text_count(size_t count, const char *noun)
{
    return strf("%zu %s%s", count, noun, count == 1 ? "" : str_ends(noun, "x") ? "es" : "s");
}

int64_t text_to_time_ms(const char *text)
{
    struct tm time = {0}, zone = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &time);
    if (!rest)
        return 0;
    const double fraction = *rest == '.' ? strtod(str_copy(rest, 1 + strspn(rest + 1, DIGITS)), NULL) : 0;
    strptime(str_replace(rest + strspn(rest, "." DIGITS), ":", ""), "%z", &zone);
    return ((int64_t)timegm(&time) - zone.tm_gmtoff) * 1000 + (int64_t)(fraction * 1000);
}

int version_compare(const char *a, const char *b)
{
    const StrVec left = str_split(str_before(a, "-+"), "."), right = str_split(str_before(b, "-+"), ".");
    for (size_t i = 0; i < left.len || i < right.len; i++) {
        const long long x = i < left.len ? strtoll(left.items[i], NULL, 10) : 0,
                        y = i < right.len ? strtoll(right.items[i], NULL, 10) : 0;
        if (x != y)
            return x < y ? -1 : 1;
    }
    return (strchr(b, '-') != NULL) - (strchr(a, '-') != NULL); /* a pre-release comes first */
}

const char *text_list(const StrVec *items)
{
    enum { MOST_LISTED = 20 };
    Buf list = {0};
    for (size_t i = 0; i < items->len && i < MOST_LISTED; i++)
        buf_printf(&list, "\n%s", text_escape(items->items[i]));
    if (items->len > MOST_LISTED)
        buf_printf(&list, "\nand %zu more", items->len - MOST_LISTED);
    return buf_text(&list);
}

bool text_is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}
