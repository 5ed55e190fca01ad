/* The facts about a workspace's repository. */
#pragma once

#include "sagent/git/git.h"
#include "sagent/plan/facts.h"
#include "sagent/settings/settings.h"

/* It may widen the workspace to its repository. */
void repository_find(const Settings *settings, Facts *facts);

/* A part of that. */
void repository_find_borrowed(Facts *facts);
