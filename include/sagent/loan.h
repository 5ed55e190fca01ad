/* Temporary permissions. The agent can remove the owner's permissions from a file or folder, to hide it from
 * sagent. A loan adds the missing ones, and the mode is put back at the end of the block with AUTO_LOANS. */
#pragma once

#include "sagent/file.h"

typedef struct {
    Buf taken;           /* "MODE PATH" and a NUL for each; a Buf, so that it outlives an inner POOL_SCOPE */
    const char *journal; /* a file that has the same, in case this process is killed; may be NULL */
    bool has_journal;
} Loans;

#define AUTO_LOANS(name) __attribute__((cleanup(loans_return))) Loans name = {.taken = buf_of("")}
void loans_return(Loans *loans);

/* Puts back the modes that a killed process left in its journal. */
void loans_recover(const char *journal);

/* Adds any of R_OK, W_OK and X_OK that are missing. `physical` is the path of `name` in `folder`.
 * It does nothing without `loans`. */
void loan_take(Loans *loans, int folder, const char *name, const char *physical, int needed);

/* Opens a folder for listing, following no symlink. */
int folder_borrow_at(Loans *loans, int folder, const char *name, const char *physical);

/* Like folder_open_physical, with the permissions to get there, and those `needed` in the folder itself. */
int folder_borrow(Loans *loans, const char *physical, int needed);
