/* An ordinary computer, as the plan sees it. A test changes one thing and plans. */
#pragma once

#include "unit.h"

#include "sagent/plan/plan.h"

typedef struct {
    Settings settings;
    Facts facts;
    Engine engine;
    Request request;
    Plan plan;
    Error err;
} World;

World world_new(void);
ResolvedPath a_folder(const char *path);

/* As if the user had set it. */
void world_set(World *world, SettingId id, const char *text);

/* The refusal, or "" when the launch may go ahead. */
const char *world_plan(World *world);

/* The engine's command for an accepted plan; as text, it has a space before and after each word. */
Child world_command(World *world);
const char *world_command_text(World *world);

/* NULL when nothing is mounted there. */
const Mount *mount_at(const World *world, const char *target);
