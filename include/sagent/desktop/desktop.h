/* What reaches the user's desktop, besides the clipboard. */
#pragma once

#include "sagent/base/json.h"
#include "sagent/plan/ports.h"

/* The title and the text stay text, whatever they hold. */
bool desktop_notify(const char *title, const char *text, Error *err);

/* `url` must start with http:// or https://. */
bool desktop_open_link(const char *url, Error *err);

typedef struct {
    const char *name, *token;
    int port;
} Editor;

/* The running editor that has the workspace open: the one on `port` if there is a choice, or else the newest.
 */
bool editor_find(const char *locks, const char *workspace, const char *port, Editor *editor);

/* Passes messages between a WebSocket from the sandbox and that editor, until either ends. */
void editor_serve(const EditorAccess *access, int sandbox);

/* What may pass, as JSON-RPC messages made afresh. NULL is nothing. The first gives `refusal` if the sandbox is
 * owed an answer, and keeps in `tabs` the names of the diffs that it has opened. */
Json *editor_filter_request(const EditorAccess *access, const Json *message, Buf *tabs, Json **refusal);
Json *editor_filter_news(const EditorAccess *access, Json *message);
