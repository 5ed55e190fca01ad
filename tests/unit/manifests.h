/* Manifests written as words: "a=1" is a file with that content, "d/" a folder, "l->x" a link, and "big!t" is
 * left out with that kind. "a=1*9" has a size. */
#pragma once

#include "sagent/checkpoint/manifest.h"

Manifest manifest_of(const char *words);
const char *words_for(const Manifest *manifest);
