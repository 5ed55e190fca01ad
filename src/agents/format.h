/* The format of a description, as tables that say where in an Agent each key goes. */
#pragma once

#include "sagent/agents/agents.h"

enum { DESCRIPTION_FORMAT = 1 };

/* What a text must look like, since some end up in a Dockerfile, a mount or the gate's configuration. */
typedef struct {
    bool (*fits)(const char *text);
    const char *what, *fix;
} Shape;

typedef struct Field {
    const char *key; /* those of nested objects are joined by dots */
    /* A stored description may have a key that means nothing any more. It is FIELD_UNUSED, and passed over. */
    enum { FIELD_TEXT, FIELD_TEXTS, FIELD_SWITCH, FIELD_SECONDS, FIELD_CHOICE, FIELD_ROWS, FIELD_UNUSED } type;
    size_t offset;
    const Shape *shape;         /* of a text, or of each in a list; NULL for any that is not empty */
    const char *const *choices; /* in the order of the enum */
    const struct Field *row;    /* the fields of each object in a list */
    size_t row_size;
    const char *needs; /* a key that must be there whenever this one is */
    bool is_required, is_built_in_only;
} Field;

/* Ends with a NULL key. */
extern const Field agent_fields[];

extern const Shape package_shape, version_shape, variable_shape, assignment_shape, path_shape, folder_shape,
    shared_folder_shape, pattern_shape, host_shape, server_shape, header_shape, lead_shape, scheme_shape;

/* Refuses a user's description that reaches into a built-in agent's folders or keys. */
bool agent_check_collisions(const Agent *agent, Error *err);
