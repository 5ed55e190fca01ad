/* Reading the agent's output for a terminal that comes later: the modes that it has turned on, and the
 * questions that it asks. */
#include <stdlib.h>
#include <string.h>

#include "sagent/sys/file.h"
#include "terminal.h"

enum { ESCAPE = '\033', BELL = '\a', LONGEST_SEQUENCE = 64 };

/* The second screen comes first, since terminals keep some modes for each screen. */
static const int private_modes[MODE_COUNT] = {1049, 1047, 1,    25,   1000, 1002, 1003,
                                              1004, 1006, 1007, 1015, 1016, 2004, 2031};

/* Programs wait for these, and some give up without an answer. */
static const struct {
    const char *question, *answer;
} answers[] = {{"6n", "\033[1;1R"}, {"c", "\033[?62;22c"}, {"0c", "\033[?62;22c"}};

static void save_modes(const Screen *screen)
{
    Buf text = {0};
    EACH_IN_ARRAY (mode, private_modes)
        if (screen->modes[mode - private_modes])
            buf_printf(&text, "\033[?%d%c", *mode, screen->modes[mode - private_modes]);
    if (screen->kitty_keys)
        buf_printf(&text, "\033[>%du", screen->kitty_keys);
    if (screen->other_keys)
        buf_printf(&text, "\033[>4;%dm", screen->other_keys);
    file_ensure(MODES_FILE, buf_text(&text), NULL);
}

static void set_private_modes(Screen *screen, const char *numbers, char setting)
{
    const StrVec each = str_split(numbers, ";hl");
    EACH (number, &each)
        EACH_IN_ARRAY (mode, private_modes)
            if (*mode == strtol(*number, NULL, 10))
                /* Leaving a second screen that was never entered would move the cursor. */
                screen->modes[mode - private_modes] = (char)(setting == 'l' && *mode != 25 ? '\0' : setting);
}

/* `sequence` is what follows ESC [. */
static void on_control(Screen *screen, const char *sequence, Buf *replies)
{
    const char last = sequence[strlen(sequence) - 1];
    if (sequence[0] == '?' && strchr("hl", last))
        set_private_modes(screen, sequence + 1, last);
    else if (strchr("><=", sequence[0]) && last == 'u')
        screen->kitty_keys = sequence[0] == '<' ? 0 : (int)strtol(sequence + 1, NULL, 10);
    else if (str_starts(sequence, ">4") && last == 'm')
        screen->other_keys = sequence[2] == ';' ? (int)strtol(sequence + 3, NULL, 10) : 0;
    EACH_IN_ARRAY (known, answers)
        if (str_eq(known->question, sequence))
            buf_puts(replies, known->answer);
}

static void read_byte(Screen *screen, char byte, Buf *replies)
{
    const unsigned char code = (unsigned char)byte;
    if (byte == ESCAPE) {
        screen->within = WITHIN_ESCAPE;
    } else if (screen->within == WITHIN_ESCAPE) {
        screen->sequence.len = 0;
        screen->within = byte == '['                    ? WITHIN_CONTROL
                         : byte && strchr("]P_^", byte) ? WITHIN_STRING
                         : code < '0'                   ? WITHIN_ESCAPE
                                                        : WITHIN_TEXT;
    } else if (screen->within == WITHIN_STRING) {
        screen->within = byte == BELL ? WITHIN_TEXT : WITHIN_STRING;
    } else if (screen->within == WITHIN_CONTROL && code >= ' ') {
        buf_putc(&screen->sequence, byte);
        if (code >= '@' || screen->sequence.len > LONGEST_SEQUENCE) {
            on_control(screen, screen->sequence.data, replies);
            screen->within = WITHIN_TEXT;
        }
    }
}

Buf screen_read(Screen *screen, const Buf *output)
{
    const Screen before = *screen;
    Buf replies = {0};
    for (size_t i = 0; i < output->len; i++)
        read_byte(screen, output->data[i], &replies);
    if (memcmp(before.modes, screen->modes, sizeof before.modes) != 0 ||
        before.kitty_keys != screen->kitty_keys || before.other_keys != screen->other_keys)
        save_modes(screen);
    return replies;
}

/* Ctrl+\ as a plain terminal sends it, and as the two protocols for extended keys do. */
static StrVec detach_keys(void)
{
    enum { CONTROL = 5, CAPS_LOCK = 64, NUM_LOCK = 128 };
    StrVec keys = {0};
    vec_add(&keys, "\034", "\033[27;5;92~");
    for (int locks = 0; locks <= CAPS_LOCK + NUM_LOCK; locks += CAPS_LOCK)
        vec_add(&keys, strf("\033[92;%du", CONTROL + locks), strf("\033[92;%d:1u", CONTROL + locks));
    return keys;
}

bool keys_begin_detach(const char *typed)
{
    enum { DTACH_PIECE = 8 };
    POOL_SCOPE;
    const StrVec keys = detach_keys();
    EACH (key, &keys)
        if (strlen(typed) == DTACH_PIECE && strlen(*key) > DTACH_PIECE && str_starts(*key, typed))
            return true;
    return false;
}

bool keys_take_detach(Buf *typed, size_t from)
{
    POOL_SCOPE;
    const StrVec keys = detach_keys();
    EACH (key, &keys) {
        if (str_eq(typed->data + from, *key)) { /* alone, and so not part of a paste */
            typed->len = from;
            return true;
        }
    }
    return false;
}
