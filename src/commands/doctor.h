/* doctor's checks. They call the launch's own stages, so the two cannot disagree. */
#pragma once

#include "common.h"

typedef enum { PASS, WARN, FAIL, SKIPPED } Verdict;

typedef struct {
    const Invocation *call;
    Launch launch;
    bool has_engine, has_facts;
} Exam;

/* What was found goes into `finding`, on a pass too. A check that an earlier failure rules out is SKIPPED. */
typedef Verdict Check(Exam *exam, Error *finding);
Check check_settings, check_engine, check_limits, check_workspace, check_image;

#define found(verdict, ...) (error_set(__VA_ARGS__), (Verdict)(verdict))
