/* The user's set-up as data: its settings files, and what they name. */
#pragma once

#include "internal.h"

/* A value that a SetupKey's path leads to. */
typedef struct {
    Json *parent, *value;
    StrVec keys; /* of the objects on the way */
} KeyMatch;
typedef LIST_OF(KeyMatch) KeyMatches;

/* Without a project, the path's PROJECT is any. */
KeyMatches keys_find(Json *json, const char *path, const char *project);

/* A copy of settings as the sandbox gets them: without what cannot work there. */
Json *settings_adapted(const Json *original, const Agent *agent, bool drop_secrets);

/* The name that follows one of the agent's `variable_marks` at the start of the text, or NULL. */
const char *variable_at(const char *text, const Agent *agent);

/* A settings file's JSON, or NULL. */
Json *settings_parse(const char *text, const Agent *agent);

/* {"values": ...} or {"error": ...}, as the image's parser gave it for this text; NULL if it has yet to. */
Json *toml_recall(const char *physical, const char *text);

/* A word of a command. */
typedef struct {
    const char *text;
    enum { WORD_PROGRAM, WORD_SCRIPT /* an interpreter's */, WORD_ARGUMENT } role;
} Word;
typedef LIST_OF(Word) Words;

/* `variables` are NAME=VALUE, and HOME among them is also ~. A word with any other variable in it is left out.
 */
Words words_of_script(const char *script, const char *const *variables);
Words words_of_argv(const StrVec *argv, const char *const *variables);
bool has_script_suffix(const char *name);

/* The words that start with @, outside code spans and blocks. */
StrVec imports_of(const char *text);

/* A settings or instructions file, as the source of a Mention. */
typedef struct {
    const char *path, *physical; /* on the host */
    /* NULL for a trusted file. If an agent could have written it, it may name only files in this folder, and ""
     * allows none. */
    const char *allowed_folder;
    bool of_project;
    bool of_argument; /* the agent gets it as it is */
} Referrer;

typedef struct {
    Referrer file;
    const char *stamp;
    Buf content;
    Json *values;        /* NULL when it cannot be parsed */
    const char *problem; /* why not */
    bool unread;         /* TOML that the image's parser has yet to see */
    bool is_edited;      /* its values are no longer those of its content */
} Document;

/* Adds the MCP servers of those names to the facts, and puts a link to each in its place in the document. */
void host_servers_take(const Agent *agent, const StrVec *names, Document *document, Facts *facts,
                       StrVec *warnings);

/* A program or file that settings or instructions name. */
typedef struct {
    Referrer referrer;
    const char *what; /* "a PreToolUse hook" */
    const char *text; /* with ~ and the variables that are known filled in */
    enum { AS_PROGRAM, AS_SCRIPT, AS_ARGUMENT, AS_FILE, AS_IMPORT } use;
    const char *guard;  /* the command of a hook that can block the agent, or NULL */
    const char *server; /* the name of the MCP server that it starts, or NULL */
    bool is_certain;    /* that hook cannot start without this */
    bool in_script;     /* a guard's script names it, and may never use it */
} Mention;

struct SetupSurvey {
    LIST_OF(Document) documents;
    LIST_OF(Mention) mentions;
    StrVec warnings;
};

const Document *survey_document(const SetupSurvey *survey, const char *physical);
Referrer referrer_of(const char *path, const char *physical);

/* Where a mention leads; NULL for a bare name. */
const char *mention_path(const Mention *mention);

/* In the volume, a file from elsewhere has its whole path below this. */
#define ELSEWHERE ".sagent/host"

/* The files to copy. */
typedef struct {
    const PlanInput *in;
    const Plan *plan;
    bool drop_secrets, scripts_only;
    LIST_OF(SetupFile) files;
    StrVec hidden, skipped, unreadable;
    StrVec entered; /* the physical folders on the way here, against link loops */
    Json *needs;    /* what the guest links or looks for */
    StrVec said_once;
    StrVec script_words;   /* those of guards' scripts that have been followed */
    StrVec *secret_places; /* what is never copied; filled in when first needed */
    StrVec sign_ins;       /* the agents' files among those; the same */
    const char *root;      /* the agent's physical folder, or NULL */
} Walk;

/* Adds a file or a whole folder under that name. */
void walk_add(Walk *walk, const char *physical, const char *name, bool scripts_only);

/* Adds what the description lists in the agent's own folder. */
void walk_agents_folder(Walk *walk, const char *root);
void note_unreadable(Walk *walk, const char *source, const char *why);

/* Adds the files that the set-up names, and lists in `needs` the paths that the guest must link or check. */
void walk_named(Walk *walk);

/* The host's path for a name in the volume. */
const char *setup_file_shown(const char *name, const Agent *agent, const char *home);
