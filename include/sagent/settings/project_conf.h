/* A project's shared settings. The agent and the repository's authors can write .sagent.conf, so only the
 * copy that the user approved is ever applied. */
#pragma once

#include "sagent/settings/settings.h"

#define PROJECT_FILE ".sagent.conf"
enum { LARGEST_PROJECT_FILE = 64 * 1024 };

typedef struct {
    const char *name; /* below the project's folder */
    Buf content;
} ProjectFile;

typedef struct {
    SettingId id;
    const char *value;
    size_t line;
} ProjectEntry;

/* All that one approval covers, held in memory: what is shown is what is stored. */
typedef struct {
    const char *folder;
    LIST_OF(ProjectFile) files; /* .sagent.conf, then those that it names */
    LIST_OF(ProjectEntry) entries;
} ProjectConf;

/* The entries of a .sagent.conf. It fails on anything that a project may not set. */
bool project_parse(const Buf *content, ProjectConf *project, Error *err);

/* Reads a small text file below a project's folder, through no symlink. */
bool project_read_file(const char *folder, const char *name, Buf *content, Error *err);

/* What the folder holds now. */
bool project_read(const char *folder, ProjectConf *project, Error *err);

/* The nearest folder with a .sagent.conf, from here up to the repository's top; or NULL. */
const char *project_conf_find(const char *workspace);

/* The folder's .sagent.conf, for messages. */
const char *project_shown(const char *folder);
const ProjectFile *project_file(const ProjectConf *project, const char *name);
bool project_equal(const ProjectConf *a, const ProjectConf *b);

/* The nearest approved folder, from here up; or NULL. Nothing in the workspace has a say in it. */
const char *approval_find(const char *workspace);
bool approval_read(const char *folder, ProjectConf *project, Error *err);
bool approval_write(const ProjectConf *project, Error *err);
bool approval_revoke(const char *folder, Error *err);

/* The approved folders that still exist. */
StrVec approval_folders(void);

/* Where the approved content of a file is kept. */
const char *approval_copy(const ProjectConf *project, const ProjectFile *file);

/* What an entry would do, given the user's own settings. */
typedef struct {
    bool widens;         /* it gives more than the defaults do */
    const char *blocker; /* the user's setting that it would loosen, and where that is set; or NULL */
    const char *value;   /* the part that may be applied; or NULL */
} Ruling;
Ruling project_ruling(const ProjectEntry *entry, const Settings *user_settings);

/* The names of the settings in which a project gives more access, or protects less, than another. */
StrVec project_loosened(const ProjectConf *project, const ProjectConf *than);

/* The settings for a folder, less any .sagent.conf. */
bool settings_load_users(const Agent *agent, const char *workspace, const Overrides *overrides,
                         Settings *settings, Error *err);

/* A .sagent.conf that is being drafted from what a project has. */
typedef struct {
    const char *folder;
    StrVec lines;
    StrVec setup;    /* commands, in order */
    StrVec left_out; /* each with its reason */
    StrVec advice;   /* about what was carried over */
    StrVec sources;
} Draft;

/* Adds a value, or one item of a list. If the setting would not take it, `source` is named as left out. */
bool draft_set(Draft *draft, SettingId id, const char *value, const char *source);
void draft_leave_out(Draft *draft, const char *source, const char *reason);
bool draft_devcontainer(Draft *draft, const Buf *content, Error *err);
bool draft_folder(Draft *draft, const char *folder, Error *err);
Buf draft_text(Draft *draft);
