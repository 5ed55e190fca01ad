/* The process and the machine. What differs between Linux and macOS ends behind this header. */
#pragma once

#include <sys/types.h>

#include "sagent/base/str.h"

bool os_is_macos(void);

/* This computer's processor, which the sandbox has too, as Node.js and as an ELF header name it. */
typedef struct {
    const char *node_name;
    unsigned char elf_machine;
} Processor;
Processor os_processor(void);

const char *os_hostname(void);

/* A path from which this program's own file can be read. */
const char *os_own_program(void);

/* The name by which `ps` and `pkill` know this process, where that can be changed. */
void os_name_process(const char *name);

bool process_is_alive(pid_t process);

/* Gives freed memory back to the system, where the allocator would keep it. */
void os_return_memory(void);

/* The hard limits of this process, or -1 for none. */
int64_t os_most_open_files(void);
int64_t os_most_processes(void);

/* Lifts the soft limit to what a few thousand sockets need, as far as the hard one allows. */
void os_raise_open_files(void);

/* A monotonic clock, and the time of day in seconds and in milliseconds. */
int64_t clock_ms(void);
int64_t clock_now(void);
int64_t clock_now_ms(void);

int64_t os_cpu_count(void);

const char *random_hex(size_t digits);

/* An empty variable counts as unset. */
const char *env_or(const char *name, const char *fallback);
const char *const *env_all(void);

/* The value in an array of NAME=VALUE entries, or NULL. */
const char *env_lookup(const char *const *env, const char *name);

/* The person that sagent works for: under sudo, the invoking user. */
typedef struct {
    uid_t uid;
    gid_t gid;
    bool through_sudo;
} User;
User user_current(void);

/* NULL when there is none. */
const char *user_home(void);

/* Under sudo, these make that user the owner of a new file, and switch to that user for good. Otherwise they
 * do nothing. */
void user_chown(int folder, const char *name);
bool user_drop_root(void);

/* Noticing that a container has died, sooner than its engine reports it. Inside, a child of the container's
 * first process locks a shared folder with pidns_announce. On the host, pidns_watch then gives a descriptor
 * that is readable once all its processes are dead, or -1 if the container runs on another kernel. */
void pidns_announce(int folder);
int pidns_watch(int folder, pid_t *first);

/* A file in which the kernel counts how often a process's cgroup has run into a limit; -1 where there is none.
 * It polls as POLLPRI after a change, on cgroup v2. The count is -1 once the cgroup is gone. For /tmp it is 1
 * while that is full. */
typedef enum { LIMIT_OF_MEMORY, LIMIT_OF_TASKS, LIMIT_OF_TMP, LIMIT_KIND_COUNT } LimitKind;
int limit_counter_open(pid_t process, LimitKind kind);
int64_t limit_counter_read(int counter, LimitKind kind);

/* Kills the first process, and so all the others, and waits for that. False if it may still be there. */
bool pidns_kill(pid_t first);
