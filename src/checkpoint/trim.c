/* Keeping a store small: forgetting old checkpoints, and dropping the content that only they needed. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

#define SIZE_FILE CONTENTS_LINK "/trimmed-size"

enum {
    KEPT_OF_EACH_KIND = 20,
    UNENDED_SECONDS = 30 * 24 * 60 * 60, /* a long run may be overtaken by many short ones */
    MOST_PACK_FILES = 200,
    HISTORY_PER_LIMIT = 2,
};
#define LEAST_GROWTH ((int64_t)32 << 20)

/* Each kind has its own quota, so that runs which change nothing do not push out those worth undoing. */
typedef enum { KIND_CHANGED, KIND_UNCHANGED, KIND_MISSING, KIND_COUNT } Kind;

static Kind kind_of(const Checkpoint *checkpoint)
{
    return !checkpoint->before                      ? KIND_MISSING
           : checkpoint_changed_nothing(checkpoint) ? KIND_UNCHANGED
                                                    : KIND_CHANGED;
}

static bool may_be_running(const Checkpoint *checkpoint)
{
    return checkpoint->before && !checkpoint->after && clock_now() - checkpoint->started < UNENDED_SECONDS;
}

static Checkpoints forget_by_count(const Store *store)
{
    const Checkpoints all = checkpoints_list(store);
    Checkpoints newest_first = {0};
    size_t counts[KIND_COUNT] = {0};
    for (size_t i = all.len; i-- > 0;) {
        if (may_be_running(&all.items[i]) || ++counts[kind_of(&all.items[i])] <= KEPT_OF_EACH_KIND)
            PUSH(&newest_first, all.items[i]);
        else
            checkpoint_drop(store, all.items[i].id);
    }
    return newest_first;
}

/* A set of ids, in the order in which they were added, so that the last few can be taken back. */
typedef struct {
    char id[CONTENT_ID_SIZE];
    PiecePlace place;
} Mark;

typedef struct {
    Reader reader;
    LIST_OF(Mark) marks;
    size_t *slots, slot_count; /* each 0, or one more than a mark's index */
    int64_t bytes;
} Marking;

static size_t *slot_for(const Marking *m, const char *id, PiecePlace place)
{
    size_t hash = (size_t)place;
    for (const char *c = id; *c; c++)
        hash = hash * 31 + (size_t)*c;
    for (size_t *slot = NULL;; hash++) {
        slot = &m->slots[hash % m->slot_count];
        if (!*slot || (m->marks.items[*slot - 1].place == place && str_eq(m->marks.items[*slot - 1].id, id)))
            return slot;
    }
}

static void index_marks(Marking *m)
{
    m->slot_count = m->marks.len * 4 + 1021;
    m->slots = memset(pool_resize(m->slots, m->slot_count * sizeof(size_t)), 0, m->slot_count * sizeof(size_t));
    for (size_t i = 0; i < m->marks.len; i++)
        *slot_for(m, m->marks.items[i].id, m->marks.items[i].place) = i + 1;
}

/* Whether it is new. */
static bool mark(Marking *m, const char *id, PiecePlace place, int64_t size)
{
    size_t *slot = slot_for(m, id, place);
    if (*slot || place == PIECE_OF_ZEROS || strlen(id) >= CONTENT_ID_SIZE)
        return false;
    Mark added = {.place = place};
    memcpy(added.id, id, strlen(id));
    PUSH(&m->marks, added);
    *slot = m->marks.len;
    m->bytes += size;
    if (m->marks.len * 2 > m->slot_count)
        index_marks(m);
    return true;
}

static void mark_content(Marking *m, const Entry *entry)
{
    Pieces pieces = {0};
    const bool is_list = *entry->content == '+';
    if (mark(m, entry->content, PIECE_IN_GIT, is_list ? 0 : entry->size) && is_list)
        content_pieces(&m->reader, entry->content, &pieces);
    EACH (piece, &pieces)
        mark(m, piece->id, piece->place, piece->size);
}

/* Manifests share most of their pieces, and each is read once. */
static void mark_snapshot(Marking *m, const char *id)
{
    Pieces pieces = {0};
    if (id && (*id != '+' || mark(m, id, PIECE_IN_GIT, 0)))
        content_pieces(&m->reader, id, &pieces);
    EACH (piece, &pieces) {
        POOL_SCOPE;
        Buf text;
        Manifest part = {0};
        /* The "m" means "entries marked". A file with the same content would mark only the blob. */
        if (mark(m, strf("m%s", piece->id), PIECE_IN_GIT, piece->size) &&
            content_read(&m->reader, piece->id, &text) && !manifest_parse_part(&text, &part))
            m->reader.state = READER_BROKEN;
        EACH (entry, &part)
            if (entry_has_content(entry))
                mark_content(m, entry);
    }
}

static StrVec snapshots_of(const Checkpoint *checkpoint)
{
    StrVec ids = {0};
    vec_add(&ids, checkpoint->before, checkpoint->after);
    vec_add(&ids, checkpoint->copy_base);
    return ids;
}

/* Marks the checkpoints of one kind, newest first, and forgets those that exceed `room`.
 * Returns their number. */
static size_t mark_history(Marking *m, const Checkpoints *newest_first, Kind kind, int64_t room)
{
    size_t kept = 0, forgotten = 0;
    EACH (checkpoint, newest_first) {
        if (kind_of(checkpoint) != kind)
            continue;
        const size_t count = m->marks.len;
        const int64_t bytes = m->bytes;
        const StrVec ids = snapshots_of(checkpoint);
        EACH (id, &ids)
            mark_snapshot(m, *id);
        if (m->bytes <= room || m->bytes == bytes || kept++ == 0 || !checkpoint->ended_ms ||
            m->reader.state == READER_BROKEN)
            continue;
        checkpoint_drop(m->reader.store, checkpoint->id);
        forgotten++;
        m->marks.len = count;
        m->bytes = bytes;
        index_marks(m);
    }
    return forgotten;
}

/* Steps come last, so that they push no checkpoint out. An older run's become one when there is no room. */
static void mark_steps(Marking *m, const Checkpoints *newest_first, int64_t room)
{
    bool is_newest = true;
    EACH (checkpoint, newest_first) {
        const StrVec ids = steps_ids(m->reader.store, checkpoint->id);
        if (m->bytes > room && checkpoint->ended_ms && !is_newest && !str_eq(checkpoint->what, BY_SAVE) &&
            steps_merge_all(m->reader.store, checkpoint))
            continue;
        EACH (id, &ids)
            mark_snapshot(m, *id);
        is_newest &= ids.len == 0;
    }
}

static bool repack(const Store *store, const Marking *m, Error *err)
{
    const char *packs = store_path(store, PACKS_FOLDER);
    const StrVec old_files = folder_list(packs);
    StrVec wanted = {0}, present = {0};
    EACH (marked, &m->marks)
        vec_add(&wanted, marked->place == PIECE_IN_GIT ? marked->id + strspn(marked->id, "+m") : NULL);
    Child pack = store_git(store, "pack-objects", "--quiet", "--window=0", path_join(packs, "pack"));
    if (!store_blob_sizes(store, &wanted, &present, err))
        return false;
    EACH (line, &present)
        buf_printf(&pack.input, "%.*s\n", (int)strcspn(*line, " "), *line);
    const char *name = git_line(&pack, err);
    /* The index first: a pack without one is passed over, but an index without its pack is damage. */
    EACH_STRING (ending, name ? STRINGS(".idx", "") : NULL)
        EACH (file, &old_files)
            if (str_ends(*file, *ending) && !strstr(*file, name))
                unlink(path_join(packs, *file));
    return name != NULL;
}

static void drop_blocks(const Store *store, const Marking *m)
{
    const char *blocks = store_path(store, BLOCKS_FOLDER);
    const StrVec names = folder_list(blocks);
    EACH (name, &names)
        if (!*slot_for(m, *name, PIECE_IN_BLOCKS) && !*slot_for(m, *name, PIECE_IN_GIT) &&
            !*slot_for(m, strf("+%s", *name), PIECE_IN_GIT) && !*slot_for(m, strf("m%s", *name), PIECE_IN_GIT))
            unlink(path_join(blocks, *name));
}

/* What the other folders have is kept as it is. Each trims its own history. */
static bool find_present(const Store *store, RootsOf *roots, StrVec *present, Error *err)
{
    const Stores sharing = stores_sharing(store);
    *present = latest_ids(store, &sharing);
    EACH (other, &sharing) {
        const Checkpoints all = checkpoints_list(other);
        if (!contents_take_over(other, err))
            return false;
        vec_extend(present, roots(path_name(other->folder)).items);
        EACH (checkpoint, &all) {
            if (checkpoint->is_damaged && checkpoint->before)
                return fail(err, "run %lld was recorded by a later version of sagent",
                            (long long)checkpoint->id);
            if (str_eq(other->folder, store->folder))
                continue;
            vec_extend(present, snapshots_of(checkpoint).items);
            vec_extend(present, steps_ids(other, checkpoint->id).items);
        }
    }
    return true;
}

static bool compact(Store *store, const Checkpoints *newest_first, RootsOf *roots, TrimMode mode, Error *err)
{
    Marking m = {0};
    StrVec present;
    int64_t limit = 0;
    if (!find_present(store, roots, &present, err))
        return false;
    EACH (checkpoint, newest_first)
        limit = checkpoint->tree.limit > limit ? checkpoint->tree.limit : limit;
    LIST_RESERVE(&m.marks); /* it grows inside a POOL_SCOPE */
    index_marks(&m);
    if (!reader_open(store, &m.reader, err))
        return false;
    EACH (id, &present)
        mark_snapshot(&m, *id);
    const int64_t room = m.bytes + limit * HISTORY_PER_LIMIT;
    const size_t forgotten =
        mark_history(&m, newest_first, KIND_CHANGED, mode == TRIM_AFTER_NO_CHANGE ? INT64_MAX : room);
    mark_history(&m, newest_first, KIND_UNCHANGED, room);
    mark_steps(&m, newest_first, room);
    const bool marked = m.reader.state != READER_BROKEN || reader_fail(&m.reader, err);
    reader_close(&m.reader);
    if (forgotten > 0)
        notice_add(
            store->workspace, NOTICE_VITAL,
            strf("forgot %s, to keep this folder's history within %s\nSAGENT_CHECKPOINT_LIMIT raises that",
                 text_count(forgotten, "older checkpoint"), text_bytes(limit * HISTORY_PER_LIMIT)));
    if (marked)
        drop_blocks(store, &m);
    return marked && repack(store, &m, err);
}

static int64_t content_size(const Store *store)
{
    return tree_size(store_path(store, PACKS_FOLDER)) + tree_size(store_path(store, BLOCKS_FOLDER));
}

/* Compacting copies every small file, so it waits until the store has grown by a good part. */
bool store_trim(Store *store, RootsOf *roots, TrimMode mode, Error *err)
{
    const Checkpoints kept = forget_by_count(store);
    if (mode != TRIM_NOW && !store->has_grown)
        return true;
    const char *size_file = store_path(store, SIZE_FILE);
    int64_t last = 0;
    const bool is_first = !str_to_number(file_text(size_file), INT64_MAX / 2, &last);
    const bool is_due =
        mode == TRIM_NOW || folder_list(store_path(store, PACKS_FOLDER)).len > MOST_PACK_FILES ||
        (!is_first && content_size(store) > last + (last / 4 > LEAST_GROWTH ? last / 4 : LEAST_GROWTH));
    if (is_due && !compact(store, &kept, roots, mode, err))
        return false;
    return !(is_due || is_first) || file_ensure(size_file, strf("%lld", (long long)content_size(store)), err);
}
