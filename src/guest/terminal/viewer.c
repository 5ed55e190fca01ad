/* The log of an interactive run. An agent redraws its screen all the time, so the output is drawn with
 * libvterm, and a line is logged once it has stood still or scrolled away. A process of its own does that, so
 * that the agent's terminal lives on whatever the output does to the library. */
#include <poll.h>
#include <regex.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>
#include <vterm.h>

#include "../guest.h"
#include "sagent/sys/os.h"
#include "terminal.h"

enum { LOOK_MS = 600, LOOKS_TO_REST = 3, LARGEST_SIZE = 1000 };

#define QUESTION "[[:alpha:]]\\?( |$)"
#define CALL_TO_CONFIRM "[Ee]nter to (confirm|continue)"

typedef struct {
    unsigned short rows, columns;
    size_t len;
} Heading;

typedef struct {
    VTerm *terminal;
    int rows, columns;
    Buf last;   /* the screen at the last look; these have a line break on both sides of each line */
    Buf logged; /* those of its lines that are in the log */
    int looks_at_rest;
} Viewer;

static void add_character(Buf *line, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_putc(line, (char)(leads[more] | code >> (6 * more)));
    for (int shift = 6 * (more - 1); shift >= 0; shift -= 6)
        buf_putc(line, (char)(0x80 | (code >> shift & 0x3f)));
}

static const char *text_of(const VTermScreenCell *cells, int count)
{
    Buf line = buf_of("");
    size_t used = 0;
    for (const VTermScreenCell *cell = cells; cell < cells + count; cell++) {
        if (!cell->chars[0])
            buf_putc(&line, ' ');
        for (int i = 0; i < VTERM_MAX_CHARS_PER_CELL && cell->chars[i] && cell->chars[0] != UINT32_MAX; i++)
            add_character(&line, cell->chars[i]);
        used = cell->chars[0] > ' ' ? line.len : used;
    }
    return str_copy(line.data, used);
}

static bool has_line(const Buf *lines, const char *line)
{
    return strstr(lines->data, strf("\n%s\n", line)) != NULL;
}

static void print_line(const char *line)
{
    fd_write(STDOUT_FILENO, strf("%s\n", line), strlen(line) + 1);
}

static int on_scrolled_away(int columns, const VTermScreenCell *cells, void *context)
{
    POOL_SCOPE;
    Viewer *viewer = context;
    const char *line = text_of(cells, columns);
    char *logged = *line ? strstr(viewer->logged.data, strf("\n%s\n", line)) : NULL;
    if (logged) /* a later line with the same text is another one */
        memset(logged + 1, '\n', strlen(line));
    else if (*line)
        print_line(line);
    return 1;
}

static StrVec lines_on_screen(const Viewer *viewer)
{
    VTermScreenCell *cells = pool_alloc((size_t)viewer->columns * sizeof *cells);
    StrVec lines = {0};
    for (int row = 0; row < viewer->rows; row++) {
        for (int column = 0; column < viewer->columns; column++)
            vterm_screen_get_cell(vterm_obtain_screen(viewer->terminal), (VTermPos){row, column},
                                  &cells[column]);
        const char *line = text_of(cells, viewer->columns);
        vec_add(&lines, *line ? line : NULL);
    }
    return lines;
}

/* The last line that matches, or NULL. */
static const char *line_like(const StrVec *lines, const char *pattern)
{
    regex_t compiled;
    const char *found = NULL;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return NULL;
    EACH (line, lines)
        found = regexec(&compiled, *line, 0, NULL, 0) == 0 ? *line : found;
    regfree(&compiled);
    return found;
}

static void replace_text(Buf *buf, const char *text)
{
    buf->len = 0;
    buf_puts(buf, text);
}

/* A spinner or a clock changes between two looks, and so is never logged. */
static void look(Viewer *viewer, bool is_last)
{
    POOL_SCOPE;
    const StrVec lines = lines_on_screen(viewer);
    const char *now = strf("\n%s\n", strings_join(lines.items, "\n"));
    const bool has_moved = !str_eq(now, viewer->last.data);
    Buf logged = buf_of("\n");
    EACH (line, &lines) {
        if (!is_last && !has_line(&viewer->last, *line) && !has_line(&viewer->logged, *line))
            continue;
        if (!has_line(&viewer->logged, *line))
            print_line(*line);
        buf_printf(&logged, "%s\n", *line);
    }
    replace_text(&viewer->last, now);
    replace_text(&viewer->logged, logged.data);
    if (has_moved && viewer->looks_at_rest >= LOOKS_TO_REST && !is_last)
        activity_tell(EVENT_SCREEN_MOVES, NULL, NULL, NULL);
    viewer->looks_at_rest = has_moved ? 0 : viewer->looks_at_rest + 1;
    if (viewer->looks_at_rest == LOOKS_TO_REST && !is_last && lines.len > 0) {
        const char *question = line_like(&lines, QUESTION);
        activity_tell(EVENT_SCREEN_RESTS, question ? question : line_like(&lines, CALL_TO_CONFIRM), NULL, NULL);
    }
}

/* An agent redraws after a change of size, so the screen is simply made anew. */
static void make_screen(Viewer *viewer, int rows, int columns)
{
    static const VTermScreenCallbacks callbacks = {.sb_pushline = on_scrolled_away};
    if (viewer->terminal) {
        look(viewer, true);
        vterm_free(viewer->terminal);
    }
    viewer->terminal = vterm_new(viewer->rows = rows, viewer->columns = columns);
    vterm_set_utf8(viewer->terminal, 1);
    vterm_screen_set_callbacks(vterm_obtain_screen(viewer->terminal), &callbacks, viewer);
    vterm_screen_reset(vterm_obtain_screen(viewer->terminal), 1);
}

static int within_bounds(int size)
{
    return size < 2 ? 2 : size < LARGEST_SIZE ? size : LARGEST_SIZE;
}

static bool draw(Viewer *viewer, int from)
{
    POOL_SCOPE;
    Heading heading;
    if (fd_read_full(from, &heading, sizeof heading) != sizeof heading)
        return false;
    char *bytes = pool_alloc(heading.len);
    const int rows = within_bounds(heading.rows), columns = within_bounds(heading.columns);
    if (fd_read_full(from, bytes, heading.len) != (ssize_t)heading.len)
        return false;
    if (rows != viewer->rows || columns != viewer->columns)
        make_screen(viewer, rows, columns);
    vterm_input_write(viewer->terminal, bytes, heading.len);
    vterm_output_read(viewer->terminal, bytes, heading.len); /* its answers, which nobody needs */
    return true;
}

static _Noreturn void view(int from)
{
    Viewer viewer = {.last = buf_of(""), .logged = buf_of("")};
    int64_t next_look_ms = 0; /* 0 while the screen rests */
    for (;;) {
        const int64_t left_ms = next_look_ms - clock_ms();
        if (next_look_ms && left_ms <= 0) {
            look(&viewer, false);
            next_look_ms = viewer.looks_at_rest < LOOKS_TO_REST ? clock_ms() + LOOK_MS : 0;
        } else if (poll(&(struct pollfd){from, POLLIN, 0}, 1, next_look_ms ? (int)left_ms : -1) > 0) {
            if (!draw(&viewer, from))
                break;
            next_look_ms = next_look_ms ? next_look_ms : clock_ms() + LOOK_MS;
        }
    }
    if (viewer.terminal)
        look(&viewer, true);
    _exit(0);
}

int viewer_start(pid_t *viewer)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (*viewer = fork()) < 0)
        return -1;
    close(ends[*viewer == 0]);
    if (*viewer > 0)
        return ends[1];
    setsid(); /* it must outlast a signal to the agent's job, to log the last screen */
    view(ends[0]);
}

void viewer_show(int to_viewer, int terminal, const Buf *output)
{
    struct winsize size = {0};
    ioctl(terminal, TIOCGWINSZ, &size);
    const Heading heading = {size.ws_row, size.ws_col, output->len};
    Buf message = {0};
    buf_add(&message, &heading, sizeof heading);
    buf_add(&message, buf_text(output), output->len);
    for (ssize_t sent = 0, len = 0; output->len > 0 && (size_t)sent < message.len && len >= 0; sent += len)
        len = send(to_viewer, message.data + sent, message.len - (size_t)sent, MSG_NOSIGNAL);
}
