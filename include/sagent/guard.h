/* The guard: what the agent plants for the host to run is taken out again, or at least named. */
#pragma once

#include "sagent/plan.h"

/* Finds the hooks folders that can be mounted read-only. */
void guard_find_hooks(Facts *facts);

/* How things stand before the agent runs. It is kept in a file, so that another process can finish the job. */
Json *guard_baseline(const Facts *facts, const Plan *plan);

/* The folders in which a change should prompt a check. */
StrVec guard_folders(const Json *baseline);

/* The paths in the tree that git already runs or includes. */
StrVec guard_git_reads(const Json *baseline);

/* Undoes dangerous changes, keeping them aside. A quick check looks only at the repositories that were
 * there at the start. Returns the folders to watch from now on. */
typedef enum { CHECK_QUICK, CHECK_WHOLE, CHECK_LAST } GuardCheck;
StrVec guard_check(const Json *baseline, GuardCheck check);

/* Prints, once, what checks have found in this workspace, whichever process made them. */
void guard_report(const char *workspace);

/* Whether the host may act on this file: an editor's tasks, direnv, an agent's settings. */
bool guard_is_sensitive(const char *path);

/* Whether this git setting can start a program, or bring in another file. */
bool git_setting_is_dangerous(const char *key, const char *value);

/* What the latest run that had something taken out had taken out, a line each; and putting it back. */
StrVec guard_set_aside(const char *workspace);
bool guard_accept(const char *workspace, Error *err);
