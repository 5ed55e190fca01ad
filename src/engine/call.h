/* Spelling out a call. Other folders ask for what they need by name. */
#pragma once

#include "sagent/engine/engine.h"

/* Every command line of an engine's CLI is started through this. */
Child cli_child(const char *const *argv);

/* A call within the engine's deadline, to which more arguments can be added. */
#define engine_call(engine, ...) engine_child(engine, STRINGS(__VA_ARGS__))
Child engine_child(const Engine *engine, const char *const *args);

/* A `run` or a `build`, which has no deadline. `runtime` may be NULL. */
Child engine_child_on(const Engine *engine, const char *command, const char *runtime);

/* Runs a call and returns the lines that it printed. */
bool engine_lines(Child *call, StrVec *lines, Error *err);

/* By name, so that a password in one stays off the command line. */
void pass_proxy_variables(const char *option, StrVec *argv);
