/* Adapters: code for what a built-in agent needs and a description cannot say. */
#pragma once

#include "internal.h"
#include "sagent/sandbox.h"

/* Tells the host which conversation to resume. */
#define NOTE_CONVERSATION "/opt/sagent/libexec/note-conversation"
#define EXPLAIN_REFUSALS "/opt/sagent/libexec/explain-refusals"

#define BRIEF_FILE "brief.md"

Gatherer adapt_claude, adapt_codex, adapt_gemini;
