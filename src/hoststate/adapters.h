/* Adapters: code for what a built-in agent needs and a description cannot say. */
#pragma once

#include "internal.h"
#include "sagent/base/sandbox.h"

#define BRIEF_FILE "brief.md"

/* The agent's `activity_hooks`, as the object that all three agents know as `hooks`. */
Json *activity_hooks_json(const Gathering *g);

Gatherer adapt_claude, adapt_codex, adapt_gemini;
