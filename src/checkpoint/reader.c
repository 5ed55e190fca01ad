/* Getting content out of the store, a piece at a time, through one `git cat-file`. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/clone.h"

typedef bool Sink(void *context, const char *bytes, size_t len);

enum { READ_SIZE = 128 * 1024 };

bool reader_open(Store *store, Reader *reader, Error *err)
{
    *reader =
        (Reader){.git = store_git(store, "cat-file", "--batch"), .ahead = buf_of(""), .block = buf_of("")};
    reader->git.keeps_input_open = true;
    reader->store = child_start(&reader->git, err) ? store : NULL;
    return reader->store != NULL;
}

void reader_close(Reader *reader)
{
    if (!reader->store)
        return;
    child_close_input(&reader->git, 0);
    child_finish(&reader->git, NULL);
    reader->store = NULL;
}

bool reader_fail(const Reader *reader, Error *err)
{
    return reader->state == READER_BROKEN
               ? fail(err, "git could not read the store in %s\ncheck that git is installed and works",
                      reader->store->folder)
               : fail(err,
                      "the store in %s is damaged, and has lost some content\nnew checkpoints will be whole",
                      reader->store->folder);
}

static bool found_damage(Reader *reader)
{
    reader->state = reader->state == READER_BROKEN ? READER_BROKEN : READER_FOUND_DAMAGE;
    store_forget_stamps(reader->store);
    return false;
}

static bool read_more(Reader *reader)
{
    Buf *ahead = &reader->ahead;
    memmove(ahead->data, ahead->data + reader->used, ahead->len - reader->used);
    ahead->len -= reader->used;
    reader->used = 0;
    buf_reserve(ahead, READ_SIZE);
    struct pollfd output = {.fd = child_output_fd(&reader->git, STDOUT_FILENO), .events = POLLIN};
    ssize_t got = 0;
    while ((got = read(output.fd, ahead->data + ahead->len, READ_SIZE)) < 0 &&
           (errno == EAGAIN || errno == EINTR))
        poll(&output, 1, -1);
    ahead->len += got > 0 ? (size_t)got : 0;
    if (got <= 0)
        reader->state = READER_BROKEN;
    return got > 0;
}

static const char *read_line(Reader *reader)
{
    char *end = NULL;
    while (!(end = memchr(reader->ahead.data + reader->used, '\n', reader->ahead.len - reader->used)))
        if (!read_more(reader))
            return NULL;
    const char *line = reader->ahead.data + reader->used;
    *end = '\0';
    reader->used = (size_t)(end + 1 - reader->ahead.data);
    return line;
}

static bool hash_is(SHA1_CTX *hash, const char *id)
{
    char found[CONTENT_ID_SIZE];
    return str_eq(SHA1End(hash, found), id);
}

/* All of the blob is read even when the sink has failed, to stay in step with git. */
static bool stream_from_git(Reader *reader, const char *id, Sink *sink, void *context)
{
    child_send(&reader->git, strf("%s\n", id), strlen(id) + 1);
    const char *header = read_line(reader), *size = header ? strstr(header, " blob ") : NULL;
    if (!size)
        return header && found_damage(reader);
    size_t left = strtoull(size + strlen(" blob "), NULL, 10);
    SHA1_CTX hash = blob_hash(left);
    int failure = 0;
    while (left > 0 && (reader->used < reader->ahead.len || read_more(reader))) {
        const char *bytes = reader->ahead.data + reader->used;
        const size_t len = reader->ahead.len - reader->used < left ? reader->ahead.len - reader->used : left;
        SHA1Update(&hash, (const uint8_t *)bytes, len);
        if (!failure && !sink(context, bytes, len))
            failure = errno;
        reader->used += len;
        left -= len;
    }
    if (left > 0 || !read_line(reader) || !hash_is(&hash, id))
        return found_damage(reader);
    errno = failure;
    return !failure;
}

static bool stream_block(Reader *reader, const Piece *piece, Sink *sink, void *context)
{
    const size_t len = (size_t)piece->size;
    buf_reserve(&reader->block, len);
    char *bytes = reader->block.data;
    if (piece->place == PIECE_OF_ZEROS)
        return sink(context, memset(bytes, 0, len), len);
    const char *path = path_join(store_path(reader->store, BLOCKS_FOLDER), piece->id);
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    SHA1_CTX hash = blob_hash(len);
    if (file < 0 || fd_read_full(file, bytes, len) != (ssize_t)len)
        return found_damage(reader);
    SHA1Update(&hash, (const uint8_t *)bytes, len);
    if (hash_is(&hash, piece->id))
        return sink(context, bytes, len);
    unlink(path); /* a later checkpoint stores only blocks that are missing */
    return found_damage(reader);
}

/* A step keeps its small contents among the blocks. One that a power cut has spoilt may be in git too. */
static bool stream_blob(Reader *reader, const char *id, Sink *sink, void *context)
{
    struct stat info;
    if (stat(path_join(store_path(reader->store, BLOCKS_FOLDER), id), &info) == 0 &&
        (size_t)info.st_size <= BLOCK_SIZE) {
        if (stream_block(reader, &(Piece){PIECE_IN_BLOCKS, id, info.st_size}, sink, context))
            return true;
        if (reader->state != READER_FOUND_DAMAGE)
            return false;
        reader->state = READER_OK;
    }
    return stream_from_git(reader, id, sink, context);
}

static bool to_buffer(void *buffer, const char *bytes, size_t len)
{
    buf_add(buffer, bytes, len);
    return true;
}

bool content_pieces(Reader *reader, const char *id, Pieces *pieces)
{
    Buf list = {0};
    *pieces = (Pieces){0};
    if (*id != '+') {
        PUSH(pieces, (Piece){PIECE_IN_GIT, id, 0});
        return true;
    }
    if (!stream_blob(reader, id + 1, to_buffer, &list))
        return false;
    const StrVec words = str_split(buf_text(&list), " \n");
    for (size_t i = 0; i + 2 < words.len; i += 3) {
        Piece piece = {(PiecePlace)words.items[i][0], words.items[i + 1], 0};
        if (!str_only(piece.id, HEX_DIGITS NO_CONTENT) ||
            !str_to_number(words.items[i + 2], BLOCK_SIZE, &piece.size))
            return found_damage(reader);
        PUSH(pieces, piece);
    }
    return true;
}

static bool stream(Reader *reader, const char *id, Sink *sink, void *context)
{
    POOL_SCOPE;
    Pieces pieces;
    if (!content_pieces(reader, id, &pieces))
        return false;
    EACH (piece, &pieces)
        if (!(piece->place == PIECE_IN_GIT ? stream_blob(reader, piece->id, sink, context)
                                           : stream_block(reader, piece, sink, context)))
            return false;
    return true;
}

bool content_read(Reader *reader, const char *id, Buf *content)
{
    *content = buf_of("");
    return stream(reader, id, to_buffer, content);
}

static bool to_file(void *fd, const char *bytes, size_t len)
{
    return fd_append_sparse(*(const int *)fd, bytes, len);
}

bool content_write(Reader *reader, const char *id, int fd)
{
    return stream(reader, id, to_file, &fd);
}

static bool to_nowhere(void *context, const char *bytes, size_t len)
{
    (void)context, (void)bytes, (void)len;
    return true;
}

bool content_is_whole(Reader *reader, const char *id)
{
    return stream(reader, id, to_nowhere, NULL);
}
