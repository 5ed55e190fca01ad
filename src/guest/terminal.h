/* What is done to the agent's output on its way to the user's terminal. */
#pragma once

#include "sagent/json.h"

/* On exit an agent prints the command that resumes it. On the host that command has no sandbox, so it is taken
 * out, and sagent prints its own. The advice is a heading on a line of its own, and the lines after it that
 * name the agent. */
typedef struct {
    const char *heading, *name;
    bool after_heading;
    Buf held; /* what may turn out to be part of the advice */
} AdviceFilter;

AdviceFilter advice_filter_for(const Json *handover);

/* These return what can be shown now. */
Buf advice_filter(AdviceFilter *filter, const char *bytes, size_t len);
Buf advice_release(AdviceFilter *filter);
