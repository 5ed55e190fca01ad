/* The kinds of value that a setting can have. */
#pragma once

#include "sagent/settings/settings.h"

ValueParser parse_size, parse_cpus, parse_count, parse_switch, parse_choice;
ValueParser parse_path, parse_path_or_none, parse_mount, parse_engine, parse_port, parse_port_or_auto,
    parse_tool, parse_netrule, parse_secret, parse_gpu, parse_inner_path, parse_inner_pattern;
ValueParser parse_variable, parse_name, parse_image, parse_url, parse_package, parse_release, parse_version;
ValueParser parse_command;

/* A key that only the shell wrappers knew. */
bool setting_is_retired(const char *name);

/* Adds one list item, without looking for separators in it. */
bool setting_add_item(SettingId id, const char *item, Value *value, Error *err);
