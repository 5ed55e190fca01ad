/* Requests from the sandbox to the host, as files in a shared folder: unlike a socket or a FIFO,
 * a file also crosses into the VM that runs the engine on macOS.
 *
 * The guest renames VERB.ID.ask into place. The host removes it and answers with VERB.ID.ok, or
 * with VERB.ID.no holding the reason. Everything in the folder is hostile input to the host. */
#pragma once

#include "sagent/sys/file.h"

#define SPOOL_LIMIT (64 * MIB)

typedef struct {
    const char *verb;
    const char *stem; /* VERB.ID */
    Buf body;
} SpoolRequest;

/* The guest's side. spool_tell expects no answer. */
bool spool_ask(const char *folder, const char *verb, const Buf *body, int timeout_ms, Buf *answer, Error *err);
bool spool_tell(const char *folder, const char *verb, const Buf *body);

/* The host's side. spool_take is false for a name that is not a whole, acceptable request. */
bool spool_take(int folder, const char *name, SpoolRequest *request);
void spool_answer(int folder, const SpoolRequest *request, const Buf *answer);
void spool_refuse(int folder, const SpoolRequest *request, const char *reason);
