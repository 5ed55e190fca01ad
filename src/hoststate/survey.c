/* Reads the settings files of the user, their plugins and the project, for the commands, files and variables
 * that they name. The agent's description says which keys hold what. */
#include "survey.h"

#include <string.h>

#include "sagent/base/netrule.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/sys/places.h"

enum { MOST_DOCUMENTS = 1000, MOST_MENTIONS = 5000, MOST_WORK_FOLDERS = 50 };

typedef struct {
    const Agent *agent;
    Facts *facts;
    SetupSurvey *survey;
    bool drop_secrets, users_own;
    const StrVec *skipped_hooks, *host_servers;
} Surveyor;

/* One file, while it is read. */
typedef struct {
    Referrer file;
    Json *values;
    StrVec variables; /* NAME=VALUE, for expanding the commands in it */
} Reading;

static void read_document(Surveyor *s, Referrer file, const char *plugin);

Referrer referrer_of(const char *path, const char *physical)
{
    return (Referrer){path, physical, .allowed_folder = physical ? writable_root(physical) : NULL};
}

const Document *survey_document(const SetupSurvey *survey, const char *physical)
{
    EACH (document, &survey->documents)
        if (str_eq(document->file.physical, physical))
            return document;
    return NULL;
}

/* Node.js takes .. out of a path before it follows any link, such as the one to a folder among the dotfiles. */
const char *mention_path(const Mention *mention)
{
    const char *text = mention->text, *folder = path_parent(mention->referrer.path);
    if (text[0] == '/')
        return path_tidy(text);
    for (; str_starts(text, "../"); text += strlen("../"))
        folder = path_parent(folder);
    return mention->use == AS_FILE || mention->use == AS_IMPORT ? path_tidy(path_join(folder, text)) : NULL;
}

static const char *shown(const Surveyor *s, const Reading *r)
{
    return path_shown(r->file.path, s->facts->home);
}

/* The key that the path's first * matched. */
static const char *name_of(const SetupKey *key, const KeyMatch *found)
{
    const StrVec steps = str_split(key->path, ".");
    for (size_t i = 0; i < steps.len && i < found->keys.len; i++)
        if (str_eq(steps.items[i], "*"))
            return found->keys.items[i];
    return "";
}

static const char *what_of(const SetupKey *key, const KeyMatch *found)
{
    return key->what ? str_replace(key->what, "#", text_excerpt(name_of(key, found)))
                     : strings_join(found->keys.items, ".");
}

static void add_mention(Surveyor *s, Mention mention)
{
    if (s->survey->mentions.len < MOST_MENTIONS)
        PUSH(&s->survey->mentions, mention);
}

typedef void KeyReader(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found);

static void read_command(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    const Json *value = found->value, *args = json_member(value, "args");
    const Json *command = cJSON_IsObject(value) ? json_member(value, "command") : value;
    if (!command || cJSON_IsFalse(json_member(value, "enabled")))
        return;
    StrVec argv = {0};
    vec_add(&argv, cJSON_GetStringValue(command));
    EACH_JSON (arg, cJSON_IsArray(command) ? command : args)
        vec_add(&argv, cJSON_GetStringValue(arg));
    vec_add(&argv, json_string(value, "cwd", NULL));
    const char *text = strings_join(argv.items, " ");
    EACH (part, s->skipped_hooks)
        if (str_starts(key->path, "hooks.") && strstr(text, *part))
            return;
    const bool is_line = key->kind == KEY_SHELL_COMMAND && cJSON_IsString(command) && !args;
    const bool guards =
        strings_have(s->agent->setup.guarding_hooks, name_of(key, found)) && !json_true(value, "async");
    /* The agent may not read the settings at the top of a workspace when it starts further down. */
    const bool applies = !r->file.of_project || path_within(r->file.path, s->facts->working_folder);
    const bool is_plain = guards && applies && !strpbrk(text, ";&|(`\n");
    const Words words =
        is_line ? words_of_script(text, r->variables.items) : words_of_argv(&argv, r->variables.items);
    EACH (word, &words)
        add_mention(s,
                    (Mention){r->file, what_of(key, found), word->text,
                              word->role == WORD_PROGRAM  ? AS_PROGRAM
                              : word->role == WORD_SCRIPT ? AS_SCRIPT
                                                          : AS_ARGUMENT,
                              .guard = guards ? text : NULL,
                              .server = key->kind == KEY_MCP_SERVER ? value->string : NULL,
                              .is_certain = is_plain && word->role != WORD_ARGUMENT && word - words.items < 2});
}

static bool may_read(const Referrer *referrer, const char *physical)
{
    return physical && (!referrer->allowed_folder ||
                        (*referrer->allowed_folder && path_within(physical, referrer->allowed_folder)));
}

static Mention file_mention(const Reading *r, const char *what, const char *text)
{
    const char *path = str_starts(text, "~/")         ? path_expand_home(text, place_home())
                       : str_starts(text, "file:///") ? url_decode(str_after(text, "file://"))
                                                      : text;
    return (Mention){r->file, what, path, AS_FILE, .guard = NULL};
}

static void read_file(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    const char *text = cJSON_GetStringValue(found->value);
    if (!text || !*text)
        return;
    const Mention mention = file_mention(r, what_of(key, found), text);
    add_mention(s, mention);
    const char *path = mention_path(&mention);
    if (key->kind == KEY_SETTINGS_FILE && may_read(&r->file, trusted_path(path)))
        read_document(s, referrer_of(path, trusted_path(path)), NULL);
}

static void read_work_folder(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    const char *text = cJSON_GetStringValue(found->value);
    if (!text || !*text || s->facts->setup.work_folders.len == MOST_WORK_FOLDERS)
        return;
    const char *given = path_expand_home(text, place_home());
    const char *path = *given == '/' ? given : path_join(s->facts->working_folder, given);
    const WorkFolder folder = {path_resolve(path), what_of(key, found), shown(s, r)};
    if (folder.path.is_folder)
        PUSH(&s->facts->setup.work_folders, folder);
}

static void add_variable(Surveyor *s, const Reading *r, const char *name)
{
    if (!name || !str_only(name, LETTERS DIGITS "_") || env_lookup(r->variables.items, name))
        return;
    const NamedVariable variable = {name, shown(s, r), .trusted = !r->file.allowed_folder};
    PUSH(&s->facts->setup.variables, variable);
}

static void read_variable(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    (void)key;
    add_variable(s, r, json_string(found->value, "name", cJSON_GetStringValue(found->value)));
}

/* Such a file may be a key as well as a prompt, so it comes by the rules for an import. */
static void read_inclusion(Surveyor *s, const Reading *r, const char *what, const char *text)
{
    Mention mention = file_mention(r, what, str_before(text, "}\""));
    mention.use = AS_IMPORT;
    if (*mention.text)
        add_mention(s, mention);
}

static void read_expansions(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    const char *file_mark = s->agent->setup.file_mark;
    for (const char *c = json_print_compact(found->value); *c; c++) {
        add_variable(s, r, variable_at(c, s->agent));
        if (file_mark && str_starts(c, file_mark))
            read_inclusion(s, r, what_of(key, found), c + strlen(file_mark));
    }
}

/* A file that an agent could have written opens no port. */
static void read_url(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    const char *url = cJSON_GetStringValue(found->value);
    if (url && host_is_loopback(url_parse(url).host) && !cJSON_IsFalse(json_member(found->parent, "enabled")))
        PUSH(&s->facts->setup.local_servers,
             (LocalServer){strf("%s in %s", what_of(key, found), shown(s, r)), url,
                           key->kind == KEY_URL || r->file.allowed_folder ? SERVER_WANTED : SERVER_OF_MODEL});
}

static void read_provider(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    const ProviderKeys *keys = &s->agent->setup.provider;
    const char *named = json_string(found->value, keys->key_variable, NULL), *name = found->value->string;
    const char *choice = json_string(r->values, keys->chosen, ""); /* the provider, or PROVIDER/MODEL */
    const Provider provider = {json_string(found->value, keys->url, NULL),
                               named && s->agent->setup.variable_marks ? variable_at(named, s->agent) : named,
                               name && (str_eq(choice, name) || str_starts(choice, strf("%s/", name)))};
    NetRule rule;
    add_variable(s, r, provider.key_variable);
    if (provider.chosen)
        read_url(s, r, key, &(KeyMatch){found->value, json_at(found->value, keys->url), found->keys});
    if (!r->file.allowed_folder && provider.url && strstr(provider.url, "://") &&
        netrule_parse(provider.url, &rule, NULL) && rule.kind != RULE_SUBDOMAINS && rule.kind != RULE_PRESET)
        PUSH(&s->facts->setup.providers, provider);
}

static void read_plugin_version(Surveyor *s, const Reading *r, const char *folder)
{
    const AgentSetup *setup = &s->agent->setup;
    const char *root = path_join(agent_host_folder(s->agent), folder);
    if (setup->plugins.retired && file_exists(path_join(root, setup->plugins.retired)))
        return;
    EACH_STRING (name, setup->plugins.files) {
        const char *path = path_join(root, *name);
        Referrer file = referrer_of(path, trusted_path(path));
        if (r->file.allowed_folder) /* an agent could have turned it on */
            file.allowed_folder = "";
        read_document(s, file, root);
    }
}

/* NAME@MARKET is in MARKET/NAME/VERSION. */
static void read_plugin(Surveyor *s, const Reading *r, const SetupKey *key, const KeyMatch *found)
{
    (void)key;
    const StrVec parts = str_split(found->value->string ? found->value->string : "", "@");
    if (!s->users_own || parts.len != 2 || cJSON_IsFalse(found->value) ||
        cJSON_IsFalse(json_member(found->value, "enabled")))
        return;
    const char *folder = strf("%s/%s/%s", s->agent->setup.plugins.folder, parts.items[1], parts.items[0]);
    const StrVec versions =
        path_stays_inside(folder) ? folder_list(path_join(agent_host_folder(s->agent), folder)) : (StrVec){0};
    EACH (version, &versions)
        read_plugin_version(s, r, path_join(folder, *version));
}

static void read_keys(Surveyor *s, Referrer file, Json *values, const char *plugin)
{
    static KeyReader *const readers[KEY_KIND_COUNT] = {
        [KEY_SHELL_COMMAND] = read_command, [KEY_COMMAND] = read_command,
        [KEY_MCP_SERVER] = read_command,    [KEY_FILE] = read_file,
        [KEY_SETTINGS_FILE] = read_file,    [KEY_VARIABLE] = read_variable,
        [KEY_EXPANDED] = read_expansions,   [KEY_URL] = read_url,
        [KEY_MODEL_URL] = read_url,         [KEY_PROVIDER] = read_provider,
        [KEY_PLUGIN] = read_plugin,         [KEY_WORK_FOLDER] = read_work_folder,
    };
    const AgentSetup *setup = &s->agent->setup;
    const Repository *repository = &s->facts->repository;
    Reading r = {file, values, {0}};
    /* Keys that the sandbox will not get are ignored. */
    if (s->drop_secrets && !file.of_project && !file.of_argument)
        r.values = settings_adapted(values, s->agent, true);
    vec_push(&r.variables, strf("HOME=%s", place_home()));
    if (s->agent->config_variable)
        vec_push(&r.variables, strf("%s=%s", s->agent->config_variable, agent_host_folder(s->agent)));
    if (setup->project_variable)
        vec_push(&r.variables, strf("%s=%s", setup->project_variable, s->facts->working_folder));
    EACH_STRING (name, plugin ? setup->plugins.root_variables : NULL)
        vec_push(&r.variables, strf("%s=%s", *name, plugin));
    for (const SetupKey *key = setup->keys; key && key->path; key++) {
        const KeyMatches matches =
            keys_find(readers[key->kind] ? r.values : NULL, key->path,
                      repository->main_root ? repository->main_root : s->facts->working_folder);
        EACH (found, &matches)
            readers[key->kind](s, &r, key, found);
    }
}

static void parse(Document *document, const Agent *agent)
{
    const char *text = buf_text(&document->content);
    if (strlen(text) != document->content.len) {
        document->problem = "it is not UTF-8 text";
    } else if (!str_ends(document->file.path, ".toml")) {
        document->values = *str_trim(text) ? settings_parse(text, agent) : json_object();
        document->problem = document->values ? NULL : "it is not valid JSON";
    } else {
        const Json *parsed = toml_recall(document->file.physical, text);
        document->unread = !parsed;
        document->values = json_at(parsed, "values");
        document->problem = json_string(parsed, "error", NULL);
    }
}

static void read_document(Surveyor *s, Referrer file, const char *plugin)
{
    Buf content = {0};
    struct stat info;
    if (!file.physical || survey_document(s->survey, file.physical) ||
        s->survey->documents.len == MOST_DOCUMENTS || lstat(file.physical, &info) != 0 ||
        !file_read_physical(file.physical, file.of_project ? MIB : 64 * MIB, &content))
        return;
    Document document = {file, file_stamp(&info), .content = content};
    parse(&document, s->agent);
    if (document.unread) /* so that it is copied again once parsed */
        document.stamp = "unread";
    if (!plugin && !file.of_project && !file.of_argument)
        host_servers_take(s->agent, s->host_servers, &document, s->facts, &s->survey->warnings);
    PUSH(&s->survey->documents, document);
    s->facts->setup.unread |= document.unread;
    if (document.problem && !file.of_project)
        vec_push(&s->survey->warnings,
                 strf("%s %s (%s); correct it",
                      s->drop_secrets ? "left out" : "nothing comes along that is named in",
                      path_shown(file.path, s->facts->home), text_excerpt(document.problem)));
    if (document.values)
        read_keys(s, file, document.values, plugin);
}

static void read_users_own(Surveyor *s)
{
    const Agent *agent = s->agent;
    const char *root = agent_host_folder(agent);
    EACH_STRING (pattern, agent->setup.settings) {
        const char *folder = strchr(*pattern, '/') ? path_parent(*pattern) : "";
        const StrVec names = folder_list(path_join(root, folder));
        EACH (name, &names) {
            const char *below = *folder ? path_join(folder, *name) : *name, *path = path_join(root, below);
            if (name_matches(STRINGS(*pattern), below))
                read_document(s, referrer_of(path, trusted_path(path)), NULL);
        }
    }
    const char *state = agent_state_file(agent);
    if (state)
        read_document(s, referrer_of(state, trusted_path(state)), NULL);
}

static void read_projects(Surveyor *s)
{
    const Facts *facts = s->facts;
    const char *workspace = facts->workspace.physical, *tree = facts->copy_tree ? facts->copy_tree : workspace;
    EACH_STRING (folder, STRINGS(facts->working_folder, workspace)) {
        EACH_STRING (name, path_within(*folder, workspace) ? s->agent->setup.project_settings : NULL) {
            const char *path = path_join(*folder, *name);
            const char *physical = path_resolve(path_join(tree, path_below(path, workspace))).physical;
            if (path_within(physical, tree))
                read_document(s, (Referrer){path, physical, .allowed_folder = "", .of_project = true}, NULL);
        }
    }
}

/* Settings files among the agent's arguments. One in the workspace is trusted no more than a project's. */
static void read_arguments(Surveyor *s)
{
    EACH (named, &s->facts->named_paths) {
        const char *path = named->path.physical;
        if (!named->use.option->is_settings || !named->path.is_file || !trusted_path(named->path.given))
            continue;
        Referrer file = referrer_of(path, path);
        file.of_argument = true;
        file.of_project = path_within(path, s->facts->workspace.physical);
        file.allowed_folder = file.of_project ? "" : file.allowed_folder;
        read_document(s, file, NULL);
    }
}

void setup_find(const Settings *settings, const Agent *agent, Facts *facts)
{
    Surveyor s = {agent,
                  facts,
                  pool_alloc(sizeof(SetupSurvey)),
                  setting_credentials(settings) != CREDENTIALS_COPY,
                  setting_on(settings, SET_AGENT_CONFIG),
                  setting_list(settings, SET_SKIP_HOOKS),
                  setting_list(settings, SET_HOST_MCP)};
    facts->setup = (SetupFacts){.survey = s.survey};
    if (s.users_own)
        read_users_own(&s);
    read_projects(&s);
    read_arguments(&s);
}
