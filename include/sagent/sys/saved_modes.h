/* Temporary permissions. The agent can remove the owner's permissions from a file or folder, to hide it from
 * sagent. The missing ones are added, and the mode is put back at the end of the block with AUTO_SAVED_MODES.
 */
#pragma once

#include "sagent/sys/file.h"

typedef struct {
    Buf taken;   /* each change and a NUL; a Buf, so that it outlives an inner POOL_SCOPE */
    int journal; /* a file that has the same, for other processes, and in case this one is killed */
    char journal_name[17];
} SavedModes;

#define AUTO_SAVED_MODES(name) \
    __attribute__((cleanup(saved_modes_return))) SavedModes name = {.taken = buf_of(""), .journal = -1}
void saved_modes_return(SavedModes *modes);

/* Puts back the modes that killed processes have left. `old_journal` is where 0.1 noted them; it may be NULL.
 */
void saved_modes_recover(const char *old_journal);

/* For `info` that was just read. If another process of sagent's has added permissions, as the guard does while
 * a checkpoint is taken, this takes them out of `info` and returns true. */
bool mode_unforce_at(const SavedModes *own, int folder, const char *name, const char *physical,
                     struct stat *info);

/* Adds any of R_OK, W_OK and X_OK that are missing. `physical` is the path of `name` in `folder`.
 * It does nothing without `modes`. */
void mode_force_at(SavedModes *modes, int folder, const char *name, const char *physical, int needed);

/* Opens a folder for listing, following no symlink. */
int folder_force_open_at(SavedModes *modes, int folder, const char *name, const char *physical);

/* Like folder_open_physical, with the permissions to get there, and those `needed` in the folder itself. */
int folder_force_open(SavedModes *modes, const char *physical, int needed);
