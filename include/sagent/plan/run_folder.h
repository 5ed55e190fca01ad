/* The parts of a run's folder that the plan mounts and the launch makes. */
#pragma once

#define RUN_SHARED "shared" /* the sandbox's SANDBOX_RUN */
#define RUN_GATE "gate"     /* the gate's sockets */
#define RUN_HOOKS "hooks"   /* the sandbox's copies of git's hooks folders */

/* These are mounted over a path to mask it. The unreadable ones have mode 0. */
#define RUN_EMPTY_FOLDER "empty"
#define RUN_EMPTY_FILE "empty-file"
#define RUN_UNREADABLE_FOLDER "shut"
#define RUN_UNREADABLE_FILE "shut-file"

/* In the state folder. It has each run's MOUNT_BESIDE, under the run's id. */
#define BESIDE_FOLDER "beside-1"
