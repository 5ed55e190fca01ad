/* sagent's own folders on the host. Each takes a path below the folder, or "". */
#pragma once

/* The home folder; "/" when the user has none, so that writing there fails with a clear path. */
const char *place_home(void);

const char *place_config(const char *below);
const char *place_state(const char *below);
const char *place_cache(const char *below);

/* An XDG base folder: the variable if it is absolute, else `fallback` under the home folder. */
const char *place_xdg(const char *variable, const char *fallback);

/* The physical working directory, or NULL when it has been deleted. */
const char *place_working(void);
