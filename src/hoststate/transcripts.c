/* The host folders in which the agents keep their conversations. */
#include <fcntl.h>
#include <string.h>

#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"

enum { LONGEST_NAME = 200, MOST_WORKTREES = 20 /* each takes mounts */ };

static const char *base36(uint32_t number)
{
    return strf("%s%c", number >= 36 ? base36(number / 36) : "", (DIGITS LETTERS)[number % 36]);
}

/* Claude Code works on UTF-16 units, and adds a Java-style hash to a name that it cuts short. */
const char *transcripts_folder_name(const char *project)
{
    Buf name = {0};
    uint32_t hash = 0;
    while (*project) {
        uint32_t character = 0;
        const size_t len = utf8_decode(project, &character);
        character = len ? character : 0xfffd;
        if (character > 0xffff) {
            hash = hash * 31 + 0xd800 + ((character - 0x10000) >> 10);
            character = 0xdc00 + (character & 0x3ff);
            buf_putc(&name, '-');
        }
        hash = hash * 31 + character;
        buf_add(&name, len == 1 && strchr(LETTERS DIGITS, *project) ? project : "-", 1);
        project += len ? len : 1;
    }
    if (name.len <= LONGEST_NAME)
        return buf_text(&name);
    return strf("%.*s-%s", LONGEST_NAME, name.data, base36(hash >> 31 ? 0 - hash : hash));
}

static void share_folder(Facts *facts, const char *path, const char *inside, const char *purpose, Watch watch)
{
    SharedFolder shared = {path_resolve(path), inside, purpose, watch};
    shared.path.is_folder |= !shared.path.exists; /* it is created at the launch */
    PUSH(&facts->shared_folders, shared);
}

static void share(Facts *facts, const Agent *agent, const char *on_host, const char *inside,
                  const char *purpose, Watch watch)
{
    share_folder(facts, path_join(agent_host_folder(agent), on_host), inside, purpose, watch);
}

static void share_own_conversations(Facts *facts, const Agent *agent)
{
    const char *all = trusted_path(path_join(agent_host_folder(agent), agent->transcripts));
    facts->all_conversations = all;
    if (all)
        share_folder(facts, conversations_folder(all, facts->folder.project), agent->transcripts, "transcripts",
                     WATCH_NOTHING);
    else /* for the plan to refuse, with the reason */
        share(facts, agent, agent->transcripts, agent->transcripts, "transcripts", WATCH_NOTHING);
}

static void share_project(Facts *facts, const Agent *agent)
{
    const Repository *repository = &facts->repository;
    const char *here = path_join(agent->transcripts, transcripts_folder_name(facts->working_folder));
    share(facts, agent, here, here, "transcripts", WATCH_MEMORY);
    if (!repository->main_root || str_eq(repository->main_root, facts->working_folder))
        return;
    /* Memory is kept under the repository's name, which the agent knows only if it can see git. */
    const char *root = path_join(agent->transcripts, transcripts_folder_name(repository->main_root));
    share(facts, agent, path_join(root, "memory"), path_join(repository->out_of_reach ? here : root, "memory"),
          "memory", WATCH_ALL_FILES);
}

/* The name in `-w NAME` or `--worktree=NAME`, as the agent spells its folder; or NULL. */
static const char *worktree_asked_for(const Request *request)
{
    EACH (word, &request->args) {
        const char *option = str_before(*word, "="), *joined = str_after(*word, strf("%s=", option));
        const char *name = joined ? joined : word[1];
        if (!request->shell && strings_have(request->agent->worktree_options, option) && name && *name != '-' &&
            str_only(name, LETTERS DIGITS "._-/"))
            return str_replace(name, "/", "+");
    }
    return NULL;
}

/* Each has a folder of transcripts of its own. The agent can write their names, but all of those folders start
 * with the repository's, so a name picks no other project's. */
static void share_worktrees(Facts *facts, const Request *request)
{
    const Agent *agent = request->agent;
    const char *root = facts->repository.main_root, *folder = path_join(root, agent->worktrees);
    const char *all = trusted_path(path_join(agent_host_folder(agent), agent->transcripts));
    const char *prefix = transcripts_folder_name(strf("%s/", folder)), *asked = worktree_asked_for(request);
    const char *real = facts->copy_tree ? path_join(facts->copy_tree, agent->worktrees) : folder;
    const bool is_whole = strlen(prefix) <= LONGEST_NAME;
    AUTO_FD listed = all && is_whole ? folder_open_physical(real) : -1;
    const StrVec present = folder_list_fd(listed);
    StrVec names = {0};
    vec_add(&names, asked ? transcripts_folder_name(path_join(folder, asked)) : NULL);
    /* A worktree without a transcripts folder on the host may be in use in another sandbox. A mount would move
     * that one's files, so it gets none. */
    EACH (worktree, &present) {
        const char *name = transcripts_folder_name(path_join(folder, *worktree));
        if (names.len < MOST_WORKTREES && file_is_folder(path_join(all, name)))
            vec_push_once(&names, name);
    }
    EACH (name, &names)
        share(facts, agent, path_join(agent->transcripts, *name), path_join(agent->transcripts, *name),
              "worktree's transcripts", WATCH_MEMORY);
    if (all && is_whole)
        facts->agent_worktrees = (AgentWorktrees){real, all, prefix};
}

void transcripts_find(const Settings *settings, const Request *request, Facts *facts)
{
    const Agent *agent = request->agent;
    if (!agent->transcripts || setting_sessions(settings) == SESSIONS_OFF)
        return;
    if (agent->transcripts_by_project)
        share_project(facts, agent);
    else if (setting_sessions(settings) == SESSIONS_ALL)
        share(facts, agent, agent->transcripts, agent->transcripts, "transcripts", WATCH_NOTHING);
    else if (agent->transcripts_folder_key)
        share_own_conversations(facts, agent);
    if (agent->worktrees && facts->repository.root && !facts->repository.out_of_reach)
        share_worktrees(facts, request);
    if (agent->file_history && setting_sessions(settings) == SESSIONS_ALL)
        share(facts, agent, agent->file_history, agent->file_history, "file history", WATCH_NOTHING);
}

static size_t remove_new_links(int folder, int64_t since)
{
    POOL_SCOPE;
    size_t removed = 0;
    fchmod(folder, 0700); /* the agent could otherwise lock its links in */
    const StrVec names = folder_list_fd(folder);
    EACH (name, &names) {
        struct stat info;
        if (fstatat(folder, *name, &info, AT_SYMLINK_NOFOLLOW) != 0 || S_ISREG(info.st_mode))
            continue;
        if (S_ISDIR(info.st_mode)) {
            AUTO_FD inner = own_folder_open_at(folder, *name);
            removed += inner >= 0 ? remove_new_links(inner, since) : 0;
        } else if (info.st_ctime >= since) { /* older links are the user's own */
            removed += unlinkat(folder, *name, 0) == 0;
        }
    }
    return removed;
}

size_t transcripts_tidy(const char *folder, int64_t since)
{
    AUTO_FD parent = folder_open_physical(path_parent(folder));
    AUTO_FD top = own_folder_open_at(parent, path_name(folder));
    return top >= 0 ? remove_new_links(top, since) : 0;
}
