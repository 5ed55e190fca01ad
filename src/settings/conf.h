/* The settings file as a list of lines. Nothing is dropped, so it can be written back as it was. */
#pragma once

#include "sagent/settings/settings.h"

typedef enum { LINE_OTHER, LINE_SECTION, LINE_ENTRY } LineKind;

/* With neither member, the top of the file. */
typedef struct {
    const char *agent; /* its `section` */
    const char *project;
    bool unknown;
} Section;

typedef struct {
    Buf raw; /* with its line ending */
    LineKind kind;
    Section section;
    const char *key, *value;
    size_t value_start, value_end; /* where the value, with its quotes, lies in `raw` */
    Error problem;                 /* a line that cannot be read has a cause here */
} ConfLine;

typedef struct {
    LIST_OF(ConfLine) lines;
    bool has_bom;
} Conf;

#define UTF8_BOM "\xef\xbb\xbf"

/* Fails only when the file as a whole is unreadable. A missing one has no lines. */
bool conf_read(const char *path, Conf *conf, Error *err);
Conf conf_parse(const Buf *content);

/* A value as it must be written to be read back the same. */
const char *conf_quote(const char *value);

/* Whether a [project PATH] section is for this workspace; `exact` leaves out the folders above it. */
bool section_covers(const Section *section, const char *workspace, bool exact);

/* The file that new settings go to, which may differ from the one in effect. */
const char *settings_own_path(void);
