/* The way to the user's editor. Its token stays here, and no byte of the sandbox's reaches it unread. */
#include <fcntl.h>
#include <poll.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/desktop/desktop.h"
#include "sagent/sys/file.h"
#include "sagent/sys/net.h"
#include "websocket.h"

static bool has_open(const Json *lock, const char *workspace)
{
    const StrVec folders = json_strings(lock, "workspaceFolders");
    EACH (folder, &folders) {
        const char *physical = **folder == '/' ? path_resolve(*folder).physical : NULL;
        if (physical && (path_within(workspace, physical) || path_within(physical, workspace)))
            return true;
    }
    return false;
}

bool editor_find(const char *locks, const char *workspace, const char *port, Editor *editor)
{
    int64_t best = -1;
    const StrVec names = folder_list(locks);
    EACH (name, &names) {
        const char *file = path_join(locks, *name), *digits = str_before(*name, ".");
        const Json *lock = str_ends(*name, ".lock") ? json_parse(file_text(file)) : NULL;
        const int64_t rank = str_eq(digits, port) ? INT64_MAX : file_modified(file);
        int64_t number = 0;
        if (rank <= best || !str_to_number(digits, UINT16_MAX, &number) || !has_open(lock, workspace) ||
            !str_eq(json_string(lock, "transport", NULL), "ws"))
            continue;
        AUTO_FD probe = socket_connect(LOOPBACK, (int)number);
        if (probe < 0)
            continue;
        best = rank;
        *editor = (Editor){json_string(lock, "ideName", "the editor"), json_string(lock, "authToken", ""),
                           (int)number};
    }
    return best >= 0;
}

static const char *key_in(const char *head)
{
    const StrVec lines = str_split(head ? head : "", "\r\n");
    EACH (line, &lines) {
        const char *key =
            str_starts(str_lower(*line), "sec-websocket-key:") ? str_trim(strchr(*line, ':') + 1) : "";
        if (str_only(key, LETTERS DIGITS "+/="))
            return key;
    }
    return NULL;
}

/* The editor's answer fits the sandbox's request, because ours has the same key. */
static int connect_editor(const EditorAccess *access, int sandbox)
{
    const char *key = key_in(websocket_read_head(sandbox));
    Editor editor;
    if (!key || !editor_find(access->locks, access->workspace, access->port, &editor))
        return -1;
    AUTO_FD fd = socket_connect(LOOPBACK, editor.port);
    fcntl(fd, F_SETFL, 0);
    const char *request = strf(
        "GET / HTTP/1.1\r\nHost: " LOOPBACK ":%d\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: mcp\r\nSec-WebSocket-Key: %s\r\n%s: %s\r\n\r\n",
        editor.port, key, access->header, str_before(editor.token, "\r\n"));
    const char *answer = fd_write(fd, request, strlen(request)) ? websocket_read_head(fd) : NULL;
    return answer && str_starts(answer, "HTTP/1.1 101") && fd_write(sandbox, answer, strlen(answer))
               ? fd_take(&fd)
               : -1;
}

static bool send_json(const Peer *peer, const Json *message)
{
    const Buf text = buf_of(message ? json_print_compact(message) : "");
    return !message || websocket_write(peer, FRAME_TEXT, &text);
}

static bool pass_frame(const EditorAccess *access, Peer *from, const Peer *to, Buf *tabs)
{
    POOL_SCOPE;
    unsigned kind = FRAME_MORE;
    Buf message;
    Json *refusal = NULL;
    if (!websocket_read(from, &kind, &message))
        return false;
    if (kind != FRAME_TEXT)
        return kind == FRAME_MORE || websocket_write(to, kind, &message);
    Json *json = json_parse(buf_text(&message));
    const Json *passed = from->is_server ? editor_filter_news(access, json)
                                         : editor_filter_request(access, json, tabs, &refusal);
    return send_json(to, passed) && send_json(from, refusal);
}

void editor_serve(const EditorAccess *access, int sandbox)
{
    AUTO_FD editor = connect_editor(access, sandbox);
    Peer peers[] = {{sandbox, false, buf_of("")}, {editor, true, buf_of("")}};
    Buf tabs = buf_of("\n");
    for (bool is_open = editor >= 0; is_open;) {
        struct pollfd fds[] = {{.fd = sandbox, .events = POLLIN}, {.fd = editor, .events = POLLIN}};
        is_open = poll(fds, COUNT(fds), -1) > 0;
        for (size_t i = 0; i < COUNT(fds); i++)
            is_open = is_open && (!fds[i].revents || pass_frame(access, &peers[i], &peers[1 - i], &tabs));
    }
}
