/* doctor's checks. They call the launch's own stages, so the two cannot disagree. */
#pragma once

#include "common.h"
#include "sagent/hoststate/hoststate.h"

typedef enum { PASS, WARN, FAIL, SKIPPED } Verdict;

typedef struct {
    const Invocation *call;
    Launch launch;
    bool has_settings, has_engine, has_facts, has_plan;
    HostState host;
    StrVec inside; /* what the probe saw in a real sandbox; empty when none ran */
} Exam;

/* What was found goes into `finding`, on a pass too. A check that an earlier failure rules out is SKIPPED. */
typedef Verdict Check(Exam *exam, Error *finding);
Check check_settings, check_engine, check_mapping, check_limits, check_workspace, check_disk, check_image;
Check check_sign_in, check_git_identity, check_clipboard;
Check check_sandbox, check_confinement, check_seccomp, check_agents, check_network, check_nested;

/* The probe's first value under this name, or NULL. */
const char *seen_inside(const Exam *exam, const char *name);

#define found(verdict, ...) (error_set(__VA_ARGS__), (Verdict)(verdict))
