/* The host's clipboard, for text and PNG images, through the desktop's own tools. What a password
 * manager has marked as concealed is neither listed nor pasted. */
#pragma once

#include "sagent/base/error.h"
#include "sagent/base/str.h"

/* The tool that would be used, or NULL when this computer has no clipboard. */
const char *clipboard_name(void);

/* False also for a tool that cannot see whether content is concealed. */
bool clipboard_can_paste(void);

/* Which of TYPE_TEXT and TYPE_PNG it holds, one a line. Its other formats stay unknown to the caller. */
bool clipboard_types(Buf *types, Error *err);

bool clipboard_paste_text(Buf *text, Error *err);
bool clipboard_paste_png(Buf *image, Error *err);

/* A PNG is copied as an image, and anything else as plain text. */
bool clipboard_copy(const Buf *content, Error *err);
