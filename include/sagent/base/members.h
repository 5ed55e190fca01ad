/* A struct as JSON and back, by a table of its members. */
#pragma once

#include "sagent/base/json.h"

typedef enum {
    MEMBER_TEXT,   /* const char *, which is "" when absent */
    MEMBER_OPTION, /* const char *, which is NULL when absent */
    MEMBER_NUMBER, /* int64_t */
    MEMBER_SWITCH, /* bool */
    MEMBER_TEXTS,  /* StrVec */
    MEMBER_JSON,   /* Json *, which is NULL when absent */
    MEMBER_MAP,    /* Json *, an object that is empty when absent */
} MemberType;

typedef struct {
    const char *key;
    size_t offset;
    MemberType type;
} Member;

/* `json` may be NULL, in which every member is absent. */
void members_read(const Member *members, size_t count, const Json *json, void *into);
Json *members_write(const Member *members, size_t count, const void *from);
