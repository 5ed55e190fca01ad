/* The image's optional tools: one table drives SAGENT_TOOLS, the `tools` command and the Dockerfile. */
#pragma once

#include "sagent/settings/settings.h"

typedef struct {
    const char *name, *group, *title;
    const char *source, *package; /* as docker/build/tool takes them */
    const char *programs;         /* what it puts on PATH, separated by spaces */
    const char *variables;        /* NAME=VALUE words by which other programs find it, or NULL */
    bool needs_java;
} Tool;

/* Ends with a NULL name. */
extern const Tool tools_table[];

/* What SAGENT_TOOLS can list: `all`, the groups and the tools. */
StrVec tools_words(void);

/* Whether one of those words stands for the tool. */
bool tool_is_listed(const Tool *tool, const StrVec *words);

/* SAGENT_JAVA_VERSION, unless that is `none` and a listed tool cannot run without Java. */
const char *tools_java_version(const Settings *settings);

/* The versions that differ from the image's own, as in "node=22 go=none". */
const char *toolchains_chosen(const Settings *settings);
