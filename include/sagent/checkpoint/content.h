/* Putting file contents into a store (Intake), and getting them out again (Reader). A content of up to 1 MiB
 * is a git blob, and has git's id. A larger one is cut into pieces: the list of the pieces is a blob, and the
 * content's id is "+" followed by that blob's id. */
#pragma once

#include <sha1.h>

#include "sagent/checkpoint/checkpoint.h"

enum { CONTENT_ID_SIZE = 42 };
#define BLOCK_SIZE MIB

typedef struct {
    Store *store; /* NULL to compute ids without storing anything */
    Child git;
    bool git_started;
    Buf pending, block, new_blocks;
    int failure; /* errno of a write to the store */
    int64_t done, total, reported_ms;
} Intake;
Intake intake_open(Store *store);

/* Nothing is safely in the store until this has succeeded. */
bool intake_close(Intake *intake, Error *err);

/* These store a content and fill in `id`. `known` is NULL, or an id that the store has already, which saves
 * storing that content again. */
void intake_bytes(Intake *intake, const Buf *bytes, const char *known, char *id);

/* Takes at most `*size` bytes, and tells how many there were. False, with errno, when the file
 * cannot be read. */
bool intake_file(Intake *intake, int fd, int64_t *size, const char *known, char *id);

/* Whether the work should stop: the store cannot be written, or a signal came. */
bool intake_should_stop(Intake *intake);

const char *content_id_of(const Buf *bytes);

/* The id that a file or a link on the disk would have. NULL for anything else, or if it cannot be read. */
const char *content_id_at(int folder, const char *name);

/* Reads contents from a store, and checks each against its id. */
typedef struct {
    Store *store;
    Child git;
    Buf ahead, block;
    size_t used;
    enum { READER_OK, READER_FOUND_DAMAGE, READER_BROKEN } state;
} Reader;
#define AUTO_READER __attribute__((cleanup(reader_close))) Reader
bool reader_open(Store *store, Reader *reader, Error *err);
void reader_close(Reader *reader);

/* Fills in why content could not be read, and gives false. */
bool reader_fail(const Reader *reader, Error *err);

bool content_read(Reader *reader, const char *id, Buf *content);

/* Writes it to an empty file, with holes for its zeros. After a failure with READER_OK, errno has the cause. */
bool content_write(Reader *reader, const char *id, int fd);
bool content_is_whole(Reader *reader, const char *id);
