/* The sandbox's seccomp filter: an allowlist, in the JSON that both engines read. The runtime skips a name that
 * the architecture or its libseccomp lacks, so one list serves them all. */
#include "sagent/base/json.h"
#include "sagent/plan/steps.h"

/* Linux's numbers, which the host's headers may not have. */
enum { LINUX_EPERM = 1, LINUX_ENOSYS = 38 };
enum { FAMILY_UNIX = 1, FAMILY_INET = 2, FAMILY_INET6 = 10, FAMILY_NETLINK = 16, FAMILY_PACKET = 17 };
enum { PERSONA_32_BIT = 0x8, PERSONA_OLD_UNAME = 0x20000, PERSONA_FIXED_ADDRESSES = 0x40000 };
#define PERSONA_QUERY 0xffffffff
#define NAMESPACE_FLAGS 0x7e020000 /* every CLONE_NEW flag that clone takes */

static const char *const everyday[] = {
    /* Opening files, and descriptors */
    "open openat openat2 creat close close_range dup dup2 dup3 fcntl flock ioctl pipe pipe2 memfd_create "
    "memfd_secret name_to_handle_at",
    /* Their content */
    "read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile splice tee vmsplice "
    "copy_file_range truncate ftruncate fallocate fadvise64 readahead cachestat sync syncfs fsync fdatasync "
    "sync_file_range io_setup io_destroy io_submit io_cancel io_getevents io_pgetevents",
    /* Their names */
    "getcwd chdir fchdir chroot getdents getdents64 mkdir mkdirat rmdir mknod mknodat link linkat symlink "
    "symlinkat readlink readlinkat rename renameat renameat2 unlink unlinkat",
    /* Their attributes */
    "stat lstat fstat newfstatat statx statfs fstatfs statmount listmount access faccessat faccessat2 umask chmod "
    "fchmod fchmodat fchmodat2 chown lchown fchown fchownat utime utimes futimesat utimensat getxattr lgetxattr "
    "fgetxattr getxattrat setxattr lsetxattr fsetxattr setxattrat listxattr llistxattr flistxattr listxattrat "
    "removexattr lremovexattr fremovexattr removexattrat",
    /* Waiting for events */
    "select pselect6 poll ppoll epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd "
    "eventfd2 inotify_init inotify_init1 inotify_add_watch inotify_rm_watch",
    /* Memory */
    "brk mmap munmap mremap mprotect mseal msync madvise mincore mlock mlock2 mlockall munlock munlockall "
    "remap_file_pages membarrier map_shadow_stack pkey_alloc pkey_free pkey_mprotect",
    /* Processes and threads */
    "fork vfork execve execveat exit exit_group wait4 waitid getpid getppid gettid getpgid getpgrp setpgid getsid "
    "setsid pidfd_open process_mrelease prctl arch_prctl modify_ldt set_tid_address get_thread_area "
    "set_thread_area get_robust_list set_robust_list rseq futex futex_wait futex_waitv futex_wake futex_requeue",
    /* Their share of the computer */
    "getrlimit setrlimit prlimit64 getrusage times getpriority setpriority ioprio_get ioprio_set getcpu "
    "sched_yield sched_getaffinity sched_setaffinity sched_getattr sched_setattr sched_getparam sched_setparam "
    "sched_getscheduler sched_setscheduler sched_get_priority_min sched_get_priority_max sched_rr_get_interval",
    /* Their rights, and giving those up */
    "getuid geteuid getresuid getgid getegid getresgid getgroups setuid setreuid setresuid setfsuid setgid "
    "setregid setresgid setfsgid setgroups capget capset seccomp landlock_create_ruleset landlock_add_rule "
    "landlock_restrict_self",
    /* Debuggers, and the calls that the kernel makes a probed program issue */
    "ptrace process_vm_readv process_vm_writev uprobe uretprobe",
    /* Signals */
    "kill tkill tgkill pidfd_send_signal pause sigaltstack signalfd signalfd4 restart_syscall rt_sigaction "
    "rt_sigprocmask rt_sigpending rt_sigsuspend rt_sigtimedwait rt_sigqueueinfo rt_tgsigqueueinfo rt_sigreturn",
    /* Time, and other questions to the kernel. Adjusting the clock would need a capability. */
    "time gettimeofday clock_gettime clock_getres adjtimex clock_adjtime nanosleep clock_nanosleep alarm getitimer "
    "setitimer timer_create timer_delete timer_gettime timer_settime timer_getoverrun timerfd_create "
    "timerfd_gettime timerfd_settime uname sysinfo getrandom",
    /* Sockets that exist */
    "bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt sendto sendmsg "
    "sendmmsg recvfrom recvmsg recvmmsg",
    /* Queues, semaphores and shared memory */
    "mq_open mq_unlink mq_getsetattr mq_notify mq_timedsend mq_timedreceive msgget msgctl msgsnd msgrcv semget "
    "semctl semop semtimedop shmget shmctl shmat shmdt",
    /* The same for 32-bit programs: with wider sizes, */
    "_llseek _newselect mmap2 fcntl64 sendfile64 truncate64 ftruncate64 fadvise64_64 stat64 lstat64 fstat64 "
    "fstatat64 statfs64 fstatfs64 ugetrlimit",
    /* wider ids, */
    "chown32 lchown32 fchown32 getuid32 geteuid32 getresuid32 getgid32 getegid32 getresgid32 getgroups32 setuid32 "
    "setreuid32 setresuid32 setfsuid32 setgid32 setregid32 setresgid32 setfsgid32 setgroups32",
    /* wider times, */
    "clock_gettime64 clock_getres_time64 clock_adjtime64 clock_nanosleep_time64 timer_gettime64 timer_settime64 "
    "timerfd_gettime64 timerfd_settime64 utimensat_time64 pselect6_time64 ppoll_time64 futex_time64 "
    "io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 mq_timedreceive_time64 semtimedop_time64 "
    "rt_sigtimedwait_time64 sched_rr_get_interval_time64",
    /* older forms, and Arm's own */
    "ipc socketcall send recv waitpid sigprocmask sigreturn arm_fadvise64_64 arm_sync_file_range sync_file_range2 "
    "breakpoint cacheflush set_tls",
    NULL,
};

typedef struct {
    const int64_t *values;
    size_t count;
} Numbers;
#define NUMBERS(...)                                                                           \
    {                                                                                          \
        (const int64_t[]){__VA_ARGS__}, sizeof(const int64_t[]){__VA_ARGS__} / sizeof(int64_t) \
    }

/* What each word of SAGENT_SYSCALLS allows. Without its word, a call passes only with one of the `usual` first
 * arguments. */
static const struct {
    const char *calls;
    Numbers usual;
} groups[SYSCALLS_ALL] = {
    [SYSCALLS_NAMESPACES] = {.calls = "unshare setns sethostname setdomainname pivot_root mount umount umount2 "
                                      "mount_setattr open_tree move_mount fsopen fsconfig fsmount fspick"},
    [SYSCALLS_PERF] = {.calls = "perf_event_open"},
    [SYSCALLS_BPF] = {.calls = "bpf"},
    [SYSCALLS_IO_URING] = {.calls = "io_uring_setup io_uring_enter io_uring_register"},
    [SYSCALLS_USERFAULTFD] = {.calls = "userfaultfd"},
    [SYSCALLS_KEYRING] = {.calls = "add_key request_key keyctl"},
    [SYSCALLS_NUMA] =
        {.calls = "mbind get_mempolicy set_mempolicy set_mempolicy_home_node migrate_pages move_pages"},
    [SYSCALLS_PROCESSES] = {.calls = "kcmp pidfd_getfd process_madvise"},
    [SYSCALLS_FANOTIFY] = {.calls = "fanotify_init fanotify_mark"},
    /* Another family makes the kernel load a rarely used module, or leads out of a VM. */
    [SYSCALLS_SOCKETS] = {"socket socketpair",
                          NUMBERS(FAMILY_UNIX, FAMILY_INET, FAMILY_INET6, FAMILY_NETLINK, FAMILY_PACKET)},
    /* Debuggers and sanitizers ask for fixed addresses. */
    [SYSCALLS_PERSONALITY] = {"personality",
                              NUMBERS(0, PERSONA_32_BIT, PERSONA_OLD_UNAME, PERSONA_OLD_UNAME | PERSONA_32_BIT,
                                      PERSONA_FIXED_ADDRESSES, PERSONA_FIXED_ADDRESSES | PERSONA_32_BIT,
                                      PERSONA_QUERY)},
};

static Json *allow(Json *rules, const char *calls)
{
    Json *rule = json_append_object(rules);
    json_set_strings(rule, "names", str_split(calls, " ").items);
    json_set_string(rule, "action", "SCMP_ACT_ALLOW");
    return rule;
}

static Json *refuse(Json *rules, const char *calls, int error)
{
    Json *rule = allow(rules, calls);
    json_set_string(rule, "action", "SCMP_ACT_ERRNO");
    json_set_number(rule, "errnoRet", error);
    return rule;
}

static Json *if_first_is(Json *rule, int64_t value)
{
    Json *test = json_append_object(json_set(rule, "args", json_array()));
    json_set_number(test, "index", 0);
    json_set_string(test, "op", "SCMP_CMP_EQ");
    json_set_number(test, "value", value);
    return test;
}

static void if_first_has_bits(Json *rule, int64_t mask, int64_t bits)
{
    Json *test = if_first_is(rule, mask);
    json_set_string(test, "op", "SCMP_CMP_MASKED_EQ");
    json_set_number(test, "valueTwo", bits);
}

static void add_clone(Json *rules, bool with_namespaces)
{
    /* A filter cannot see its flags. Told that there is no such call, programs use clone. */
    refuse(rules, "clone3", LINUX_ENOSYS);
    Json *clone = allow(rules, "clone");
    if (with_namespaces)
        return;
    if_first_has_bits(clone, NAMESPACE_FLAGS, 0);
    for (int64_t flag = 1; flag < NAMESPACE_FLAGS; flag <<= 1)
        if (flag & NAMESPACE_FLAGS)
            if_first_has_bits(refuse(rules, "clone", LINUX_EPERM), flag, flag);
}

static void add_architecture(Json *list, const char *own, const char *narrow)
{
    Json *entry = json_append_object(list);
    json_set_string(entry, "architecture", own);
    json_set_strings(entry, "subArchitectures", STRINGS(narrow));
}

bool plan_allows_syscalls(const Plan *plan, const char *word)
{
    return strings_have(plan->syscalls.items, word);
}

const char *plan_filter_text(const Plan *plan)
{
    const char *const *words = settings_table[SET_SYSCALLS].choices;
    Json *filter = json_object();
    /* A call that is newer than this list must look absent, so that libc falls back on an older one. */
    json_set_string(filter, "defaultAction", "SCMP_ACT_ERRNO");
    json_set_number(filter, "defaultErrnoRet", LINUX_ENOSYS);
    Json *architectures = json_set(filter, "archMap", json_array());
    add_architecture(architectures, "SCMP_ARCH_X86_64", "SCMP_ARCH_X86");
    add_architecture(architectures, "SCMP_ARCH_AARCH64", "SCMP_ARCH_ARM");

    Json *rules = json_set(filter, "syscalls", json_array());
    allow(rules, strings_join(everyday, " "));
    add_clone(rules, plan_allows_syscalls(plan, words[SYSCALLS_NAMESPACES]));
    EACH_IN_ARRAY (group, groups) {
        if (plan_allows_syscalls(plan, words[group - groups]))
            allow(rules, group->calls);
        else if (group->usual.count == 0)
            refuse(rules, group->calls, LINUX_EPERM);
        else
            for (size_t i = 0; i < group->usual.count; i++)
                if_first_is(allow(rules, group->calls), group->usual.values[i]);
    }
    return json_print_compact(filter);
}
