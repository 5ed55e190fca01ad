/* What the fuzz targets share. Each *_fuzz.c is one program, and defines `fuzz`. */
#pragma once

#include "sagent/launch/launch.h"

void fuzz(const Buf *input);

/* A property that holds for every input. */
#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
void expect(bool holds, const char *condition, const char *file, int line);

/* A message that can go to a terminal as it is. */
bool is_clear(const Error *err);

/* A launch on an ordinary computer, ready to be planned. */
Launch ordinary_launch(void);
bool make_plan(Launch *launch, Error *err);
