/* The user's instructions, skills, plugins and settings. A warm start hands over one digest of their
 * stamps, and nothing is read or copied unless the volume's digest differs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "survey.h"

#define LARGEST_FILE (256 * MIB)

/* Changes with the rules by which files are adapted, so that volumes ask for them again. */
#define EDITION "3"

static int by_name(const void *a, const void *b)
{
    return strcmp(((const SetupFile *)a)->name, ((const SetupFile *)b)->name);
}

/* A file may have been added twice. A settings file keeps the stamp that it had when it was parsed. */
static void sort_and_deduplicate(Walk *walk)
{
    size_t kept = 0;
    if (walk->files.len > 0)
        qsort(walk->files.items, walk->files.len, sizeof *walk->files.items, by_name);
    EACH (file, &walk->files) {
        const Document *document = survey_document(walk->in->facts->setup.survey, file->source);
        file->stamp = document ? document->stamp : file->stamp;
        if (kept == 0 || !str_eq(walk->files.items[kept - 1].name, file->name))
            walk->files.items[kept++] = *file;
    }
    walk->files.len = kept;
}

static Walk walk_setup(const PlanInput *in, const Plan *plan)
{
    const Agent *agent = plan->request.agent;
    Walk walk = {in,
                 plan,
                 setting_credentials(in->settings) != CREDENTIALS_COPY,
                 .needs = json_array(),
                 .hidden = hidden_everywhere(),
                 .secret_places = pool_alloc(sizeof(StrVec))};
    const char *root =
        setting_on(in->settings, SET_AGENT_CONFIG) ? trusted_path(agent_host_folder(agent)) : NULL;
    if (root)
        walk_agents_folder(&walk, root);
    walk_named(&walk);
    sort_and_deduplicate(&walk);
    return walk;
}

static const char *digest_of(const Walk *walk)
{
    Buf stamps = {0};
    EACH (file, &walk->files) {
        buf_add(&stamps, file->name, strlen(file->name) + 1);
        buf_add(&stamps, file->stamp, strlen(file->stamp) + 1);
    }
    buf_puts(&stamps, strings_join(walk->unreadable.items, "\n"));
    return stamps.len ? strf(EDITION ":%s", hash_bytes(stamps.data, stamps.len)) : "";
}

static void note_named(Gathering *g, const Json *needs)
{
    StrVec noted = {0};
    EACH_JSON (need, needs) {
        const char *shown = json_string(need, "shown", ""), *by = json_string(need, "by", NULL);
        if (!by || !json_true(need, "from_elsewhere") || strings_have(noted.items, shown))
            continue;
        vec_push(&noted, shown);
        if (json_string(need, "copy", NULL))
            note_shared(g, "named file", strf("%s, for %s", shown, by), false);
        else
            note_left_out(g, "named file", strf("%s, for %s: %s", shown, by, json_string(need, "fix", "")));
    }
}

/* The agent also reads the instructions in every folder above its own. */
static void note_instructions_above(Gathering *g)
{
    for (const char *folder = g->plan->workspace; !str_eq(folder, "/");) {
        folder = path_parent(folder);
        EACH_STRING (name, g->agent->setup.project_instructions) {
            const char *path = path_join(folder, *name), *shown = path_shown(path, g->facts->home);
            if (file_exists(path) && !plan_shares_path(g->plan, path) &&
                !path_within(path, agent_host_folder(g->agent)))
                vec_push(&g->state.said_once,
                         strf("%s lies above the workspace, so the agent does not read it; add %s", shown,
                              mount_advice(path, false)));
        }
    }
}

void gather_setup(Gathering *g)
{
    const Walk walk = walk_setup(&(PlanInput){g->settings, g->facts, NULL}, g->plan);
    const char *folder = path_shown(agent_host_folder(g->agent), g->facts->home);
    g->state.handover->setup_digest = digest_of(&walk);
    g->state.handover->needs = walk.needs;
    vec_extend(&g->state.warnings, g->facts->setup.survey->warnings.items);
    note_instructions_above(g);
    vec_extend(&g->state.said_once, walk.said_once.items);
    note_named(g, walk.needs);
    if (walk.files.len > 0)
        note_shared(g, "set-up", strf("%s from %s", text_count(walk.files.len, "file"), folder), false);
    else
        note_left_out(g, "set-up",
                      setting_on(g->settings, SET_AGENT_CONFIG) ? strf("there is none in %s", folder)
                                                                : "SAGENT_AGENT_CONFIG is 0");
    if (walk.skipped.len > 0)
        vec_push(
            &g->state.warnings,
            strf(
                "left out %s: it is a link out of a folder that an agent could write\nreplace the link with a copy",
                setup_file_shown(walk.skipped.items[0], g->agent, g->facts->home)));
}

/* Settings that the survey did not need, such as those of a plugin that is off, may hold secrets too. */
static bool is_plugins_settings(const Agent *agent, const char *name)
{
    EACH_STRING (file, agent->setup.plugins.files)
        if (str_ends(name, strf("/%s", *file)))
            return true;
    return false;
}

/* What cannot be parsed cannot be checked for secrets. TOML is written afresh for its comments, which may hold
 * old keys. */
static Buf adapted_settings(const Walk *walk, const Json *values, const Buf *content, bool *rewritten)
{
    const char *adapted =
        values ? json_print(settings_adapted(values, walk->plan->request.agent, walk->drop_secrets)) : NULL;
    *rewritten = adapted && (*rewritten || walk->drop_secrets || !str_eq(adapted, json_print(values)));
    return *rewritten ? buf_of(adapted) : walk->drop_secrets ? buf_of("") : *content;
}

static bool stage(const Walk *walk, const SetupFile *file, const char *number, int staging, bool *as_json)
{
    POOL_SCOPE;
    const Agent *agent = walk->plan->request.agent;
    const Document *document = survey_document(walk->in->facts->setup.survey, file->source);
    Buf content = document ? document->content : (Buf){0};
    bool rewritten = document && document->is_edited;
    if (!document && !file_read_physical(file->source, LARGEST_FILE, &content))
        return false;
    if (document)
        content = adapted_settings(walk, document->values, &content, &rewritten);
    else if (is_plugins_settings(agent, file->name))
        content = adapted_settings(walk, json_parse(buf_text(&content)), &content, &rewritten);
    *as_json = document && rewritten && str_ends(document->file.path, ".toml");
    return file_write_at(staging, strf("%s%s", number, *as_json ? STAGED_AS_JSON : ""), &content,
                         file->executable ? 0700 : 0600);
}

Json *setup_stage(const PlanInput *in, const Plan *plan, const Json *known, int staging)
{
    Walk walk = walk_setup(in, plan);
    const JsonIndex known_stamps = json_index(known);
    Json *answer = json_object(), *stamps = json_child(answer, "stamps"),
         *staged = json_child(answer, "staged");
    EACH (file, &walk.files) {
        const char *number = strf("%td", file - walk.files.items);
        bool as_json = false;
        if (!str_eq(cJSON_GetStringValue(json_index_find(&known_stamps, file->name)), file->stamp)) {
            if (!stage(&walk, file, number, staging, &as_json)) {
                note_unreadable(&walk, file->source, strerror(errno));
                continue;
            }
            cJSON_AddStringToObject(staged, file->name, strf("%s%s", number, as_json ? STAGED_AS_JSON : ""));
        }
        cJSON_AddStringToObject(stamps, file->name, file->stamp);
    }
    json_set_strings(answer, "failed", walk.unreadable.items);
    json_set_string(answer, "digest", digest_of(&walk));
    return answer;
}

void gather_hooks(Gathering *g)
{
    const Request *request = &g->plan->request;
    if (!g->agent->setup.guarding_hooks)
        return;
    Json *hooks = g->state.handover->hooks = json_object();
    const char *first = request->args.len > 0 ? request->args.items[0] : NULL;
    json_set_string(hooks, "agent", g->agent->name);
    json_set_string(hooks, "mark", g->agent->setup.project_variable);
    json_set_strings(hooks, "guarding", g->agent->setup.guarding_hooks);
    json_set_strings(hooks, "skip", setting_list(g->settings, SET_SKIP_HOOKS)->items);
    /* An agent can write a broken hook into a project, and must not lock the user out with it. */
    json_set_bool(hooks, "stop_launch",
                  !request->shell && !strings_have(g->agent->management, first) &&
                      !strings_have(STRINGS("--help", "--version"), first));
}
