/* Putting content into a store, and getting it out again. Up to a mebibyte is a git blob under git's own id.
 * More is cut into pieces, and its id is "+" and that of the list of them. */
#pragma once

#include <sha1.h>

#include "sagent/checkpoint.h"

enum { CONTENT_ID_SIZE = 42 };
#define BLOCK_SIZE MIB

typedef struct {
    Store *store; /* NULL when ids are only worked out */
    Child git;
    bool git_started;
    Buf pending, block, new_blocks;
    int failure; /* errno of a write to the store */
    int64_t done, total, reported_ms;
} Intake;
Intake intake_open(Store *store);

/* Nothing is safely in the store until this has succeeded. */
bool intake_close(Intake *intake, Error *err);

/* These fill in `id`. What has the id `known` is in the store already; that may be NULL. */
void intake_bytes(Intake *intake, const Buf *bytes, const char *known, char *id);

/* Takes at most `*size` bytes, and tells how many there were. False, with errno, when the file cannot be read.
 */
bool intake_file(Intake *intake, int fd, int64_t *size, const char *known, char *id);

/* Whether the work should stop: the store cannot be written, or a signal came. */
bool intake_is_stuck(Intake *intake);

const char *content_id_of(const Buf *bytes);

/* Of a file or a link on the disk. NULL for anything else, and for what cannot be read. */
const char *content_id_at(int folder, const char *name);

/* All that it gives out is checked against its id. */
typedef struct {
    Store *store;
    Child git;
    Buf ahead, block;
    size_t used;
    enum { READER_WELL, READER_FOUND_DAMAGE, READER_BROKEN } state;
} Reader;
#define AUTO_READER __attribute__((cleanup(reader_close))) Reader
bool reader_open(Store *store, Reader *reader, Error *err);
void reader_close(Reader *reader);

/* Fills in why content could not be read, and gives false. */
bool reader_fail(const Reader *reader, Error *err);

bool content_read(Reader *reader, const char *id, Buf *content);

/* Writes it to an empty file, with holes for its zeros. If the reader is still well, errno tells of a failure.
 */
bool content_write(Reader *reader, const char *id, int fd);
bool content_is_whole(Reader *reader, const char *id);
