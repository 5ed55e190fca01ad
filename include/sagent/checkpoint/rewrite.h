/* Changing a user's files. The rule: a file is deleted or overwritten only if sagent holds its content. */
#pragma once

#include "sagent/checkpoint/content.h"
#include "sagent/checkpoint/units.h"

/* Proof that sagent has a copy of a content: its id, just read back from there. Zeroed, it proves nothing. */
typedef struct {
    const char *id;
} Held;
Held held_in_store(Reader *reader, const Entry *entry);
Held held_in_file(const char *kept_copy);

/* A temporary file or link in the same folder, to take the path's place. With no name, the path is only
 * removed. */
typedef struct {
    const char *name, *content;
    uint64_t inode; /* if the path is still this file, it is written in place, so that its other names follow */
} Replacement;

/* The one function that removes or replaces a path of the user's. What is there must be the held content, an
 * empty folder or nothing; otherwise it fails with EEXIST or ENOTEMPTY. The replacement is used
 * up either way. */
bool path_replace(int folder, const char *name, Held held, const Replacement *replacement);

/* Renames a path that must go but cannot be stored. Returns the new name, in the same folder, or NULL. */
#define ASIDE_MARK ".sagent-aside-"
const char *path_move_aside(int folder, const char *name);

/* Makes each path what `after` says, writing through no symlink. It carries on past a path that fails. */
bool changes_write(Store *store, const Tree *tree, const Manifest *now, const Changes *changes, Error *err);

/* Where written files come from, for giving them times that no build tool is misled by. */
typedef struct {
    const Manifest *manifest; /* the whole version that they are a part of */
    int64_t parted_ms;        /* when that and the tree began to change apart; 0 if it is the tree's own past */
} Source;
void changes_set_times(const Tree *tree, const Changes *written, const Manifest *result, Source source);

/* An undo or an apply, from its plan to its record. */
typedef struct {
    Checkpoint record;
    Snapshot now;
    Manifest start;         /* what to plan from: the present, without the work of a try that was cut short */
    bool resumes_first_try; /* no path that such a try changed has been edited since */
    Source source;
    Changes plan, missing; /* the latter is what is still to be written */
} Rewrite;

/* Takes a snapshot of the record's tree, and works out `start`. A record that has an id already belongs to an
 * earlier try that was cut short. */
bool rewrite_begin(Store *store, Rewrite *rewrite, const Manifest *base, Error *err);

/* The plan is recorded before any of it is written. */
bool rewrite_record(Store *store, Rewrite *rewrite, const Changes *plan, Error *err);
bool rewrite_write(Store *store, const Rewrite *rewrite, Error *err);

/* In place of those two, for an undo on a full disk. It overwrites only contents that the store has already. */
bool rewrite_without_space(Store *store, Rewrite *rewrite, const Changes *plan, const Manifest *after_run,
                           Error *err);

/* Merges two versions of a file with their base, which may be NULL. It fills in the result's
 * content and size. */
typedef enum { TEXT_MERGED, TEXT_CONFLICT, TEXT_UNMERGEABLE } TextOutcome;
typedef TextOutcome TextMerger(void *context, const Entry *base, const Entry *ours, const Entry *theirs,
                               Entry *result);

/* text_merge takes these as its context. What it has merged is in the store once they are closed. */
typedef struct {
    Reader reader;
    Intake intake;
    Buf problem;
    int64_t conflict_line; /* in `ours`, of the latest merge */
} TextTools;

bool text_tools_open(Store *store, TextTools *tools, Error *err);
bool text_tools_close(TextTools *tools, Error *err);
TextMerger text_merge;

typedef struct {
    const Manifest *before, *after, *now;
    StrVec only;      /* the paths to undo; empty for all */
    StrVec unsettled; /* of `before` */
    Units units;      /* that the run changed */
    /* For taking back steps: later edits then stay, and `now` may hold the plan for later steps already. */
    TextTools *text;
    const Manifest *on_disk;
} UndoInput;

/* What undoing a checkpoint would do to the tree as it is now. The lists are for people. */
typedef struct {
    Changes changes;
    StrVec overwritten; /* changed by the run, and edited since */
    StrVec kept;        /* edited only since the run */
    StrVec maybe_moved; /* new files that may have been moved out of something unrecorded */
    StrVec refs;        /* git refs that the undo moves back */
    StrVec of_others;   /* what was done in other worktrees during the run, and stays */
    StrVec left;        /* units, or parts of a repository, that cannot go back */
    StrVec conflicts;   /* a later edit is in the way of taking back a step */
    StrVec not_covered; /* the checkpoint left them out */
    StrVec blocked;     /* something is in their place that must not be lost */
} Undo;

/* Plans all but the repositories, whose part is in `of_git`. It does no I/O but for merging text. */
Undo undo_plan(const UndoInput *in, const Undo *of_git);

/* Finds the units, has git work out the repositories' part, and plans. */
Undo undo_prepare(Store *store, const Tree *tree, UndoInput in);

/* Writes these paths, as the manifest has them, below a new folder. A unit comes whole. */
bool manifest_extract(Store *store, const Tree *tree, const Manifest *manifest, const StrVec *only,
                      const char *folder, Error *err);

/* What has happened in the tree's own repository between two snapshots, as git reads it: "ID SUBJECT" for each
 * new commit, and the remote branches that a push has moved. */
void repository_story(Store *store, const Tree *tree, const Manifest *before, const Manifest *after,
                      StrVec *commits, StrVec *pushes);

/* Writes a patch, or git's numbers for one, into a file that has no name. `notes` tell what it cannot show. */
typedef enum { DIFF_PATCH, DIFF_NUMBERS } DiffForm;
bool changes_diff_into(Store *store, const Changes *changes, DiffForm form, int *file, StrVec *notes,
                       Error *err);
