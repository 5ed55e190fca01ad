/* Carrying a devcontainer.json over into settings. Whatever has no counterpart is named, not dropped. */
#include <string.h>

#include "sagent/agents/agents.h"
#include "sagent/base/json.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/settings/project_conf.h"
#include "sagent/settings/tools.h"
#include "sagent/sys/file.h"

/* Comments and trailing commas become blanks, so that an error's place still holds. */
static void make_plain_json(char *text)
{
    char *comma = NULL;
    for (char *c = text; *c; c++) {
        const char *end = str_starts(c, "//") ? c + strcspn(c, "\r\n") : NULL;
        if (str_starts(c, "/*")) {
            const char *close = strstr(c + 2, "*/");
            if (!close)
                return;
            end = close + 2;
        }
        for (char *blank = c; end && blank < end; blank++)
            *blank = *blank == '\n' ? '\n' : ' ';
        if (strchr(" \t\r\n", *c))
            continue;
        if (comma && strchr("]}", *c))
            *comma = ' ';
        comma = *c == ',' ? c : NULL;
        if (*c != '"')
            continue;
        for (c++; *c && *c != '"'; c++)
            c += c[0] == '\\' && c[1];
        if (!*c)
            return;
    }
}

/* A string, a number or a boolean as text; "" for anything else. */
static const char *scalar(const Json *json)
{
    if (cJSON_IsString(json))
        return json->valuestring;
    return cJSON_IsNumber(json) || cJSON_IsBool(json) ? json_print_compact(json) : "";
}

/* The last part of a reference, without its tag: "node" in ghcr.io/devcontainers/features/node:1. */
static const char *short_name(const char *reference)
{
    return str_before(path_name(reference), ":@");
}

typedef struct {
    const char *names;
    SettingId id;
    const char *version_files;
} Language;

static const Language *language_named(const char *name)
{
    static const Language languages[] = {
        {"node javascript-node typescript-node", SET_NODE_VERSION, ".nvmrc .node-version"},
        {"python", SET_PYTHON_VERSION, ".python-version"},
        {"go golang", SET_GO_VERSION, ".go-version"},
        {"rust", SET_RUST_VERSION, "rust-toolchain rust-toolchain.toml"},
        {"java openjdk eclipse-temurin", SET_JAVA_VERSION, .version_files = ""},
    };
    EACH_IN_ARRAY (language, languages)
        if (strings_have(str_split(language->names, " ").items, name))
            return language;
    return NULL;
}

/* Java is a layer. Each of the others is part of the shared image, and a version file would win over it. */
static void add_language(Draft *draft, const Language *language, const char *version, const char *source)
{
    if (strings_have(STRINGS("", "latest", "lts", "lts/*", "stable", "os-provided", "none"), version)) {
        if (language->id == SET_JAVA_VERSION && !str_eq(version, "none"))
            draft_set(draft, language->id, "latest", source);
        return;
    }
    const StrVec files = str_split(language->version_files, " ");
    EACH (file, &files)
        if (draft->folder && file_exists(path_join(draft->folder, *file)))
            return;
    draft_set(draft, language->id, version, source);
}

/* In a tag such as 1-3.11-bookworm, a single digit is the image's own version or no real choice. */
static void carry_image(Draft *draft, const Json *image)
{
    const char *reference = scalar(image), *tag = strchr(path_name(reference), ':'), *version = "";
    const StrVec parts = str_split(tag ? str_before(tag + 1, "@") : "", "-");
    EACH (part, &parts)
        if (str_only(*part, DIGITS "."))
            version = strlen(*part) > 1 || str_eq(*part, "8") ? *part : "";
    const char *source = strf("image %s", reference);
    const Language *language = language_named(short_name(reference));
    if (language)
        add_language(draft, language, version, source);
    else
        draft_leave_out(draft, source, "the sandbox has its own image; add packages with SAGENT_APT_PACKAGES");
}

/* The words for a list that a feature stands for, or NULL. */
static const char *feature_items(const char *name, const Json *options, SettingId *id)
{
    static const char *const tools_by_feature[][2] = {
        {"aws-cli", "aws"},
        {"azure-cli", "az"},
        {"google-cloud-cli", "gcloud"},
        {"kubectl-helm-minikube", "kubectl helm"},
    };
    *id = SET_TOOLS;
    EACH_IN_ARRAY (row, tools_by_feature)
        if (str_eq((*row)[0], name))
            return (*row)[1];
    for (const Tool *tool = tools_table; tool->name; tool++)
        if (str_eq(tool->name, name))
            return name;
    *id = SET_APT_PACKAGES;
    if (strings_have(STRINGS("apt-packages", "apt-get-packages"), name))
        return json_string(options, "packages", NULL);
    return str_ends(name, "-apt-get") ? str_copy(name, strlen(name) - strlen("-apt-get")) : NULL;
}

static void carry_feature(Draft *draft, const Json *feature)
{
    const char *name = short_name(feature->string), *source = strf("feature %s", feature->string);
    const Json *written = cJSON_IsString(feature) ? feature : json_member(feature, "version");
    const char *version = scalar(written);
    if (cJSON_IsFalse(feature) ||
        strings_have(STRINGS("common-utils", "git", "git-lfs", "github-cli", "docker-in-docker",
                             "docker-from-docker", "docker-outside-of-docker", "uv"),
                     name))
        return; /* turned off, or in the image already */
    SettingId id = 0;
    const char *items = feature_items(name, feature, &id);
    const Language *language = language_named(name);
    if (language && cJSON_IsNumber(written) && strchr(version, '.')) /* 3.10 has become 3.1 */
        draft_leave_out(draft, source, "its version needs quotes");
    else if (language)
        add_language(draft, language, version, source);
    if (!items && !language) {
        draft_leave_out(draft, source, "install it with SAGENT_APT_PACKAGES or SAGENT_DOCKERFILE");
        return;
    }
    const StrVec words = str_split(items ? items : "", ", ");
    EACH (word, &words)
        draft_set(draft, id, *word, source);
    EACH_JSON (option, cJSON_IsObject(feature) ? feature : NULL) {
        const char *key = option->string;
        if (cJSON_IsFalse(option) || str_eq(key, "packages") ||
            (str_eq(key, "version") && (language || str_eq(version, "latest"))))
            continue;
        if (strings_have(STRINGS("installMaven", "installGradle"), key) && str_eq(scalar(option), "true"))
            draft_set(draft, SET_TOOLS, str_lower(str_after(key, "install")), source);
        else
            draft_leave_out(draft, strf("option %s of %s", key, name), "no setting matches it");
    }
}

/* A URL's path starts with a slash too, so that alone does not tell. */
static bool names_a_path(const char *name, const char *value)
{
    const StrVec parts = str_split(value, ":= ");
    EACH (part, &parts)
        if (str_starts(*part, "~/") ||
            path_within_any(*part, STRINGS("/home", "/root", "/usr", "/opt", "/etc", "/var", "/mnt", "/srv",
                                           "/go", "/workspace")))
            return true;
    return *value == '/' && !str_eq(value, "/dev/null") &&
           name_matches(STRINGS("*DIR", "*HOME", "*FILE", "*FOLDER", "*CACHE", "*CONFIG"), name);
}

static bool is_agents_folder(const char *name)
{
    EACH (agent, agents_built_in())
        if (str_eq(name, agent->config_variable) || str_eq(name, agent->home_variable))
            return true;
    return false;
}

static void carry_variable(Draft *draft, const Json *variable)
{
    const char *name = variable->string, *value = scalar(variable), *source = strf("variable %s", name);
    if (!str_only(name, LETTERS DIGITS "_"))
        draft_leave_out(draft, source, "this is not a variable's name");
    else if (name_matches(STRINGS("PATH", "HOME", "USER", "SHELL", "DISPLAY", "DOCKER_HOST", "SSH_AUTH_SOCK",
                                  "GIT_CONFIG_GLOBAL"),
                          name) ||
             is_agents_folder(name))
        draft_leave_out(draft, source, "the sandbox has its own");
    else if (strstr(value, "/workspaces/"))
        draft_leave_out(draft, source, "in the sandbox, the project is at its path on your computer");
    else if (names_a_path(name, value))
        draft_leave_out(draft, source, "it names a path in the dev container's image");
    else if (str_eq(value, strf("${localEnv:%s}", name)))
        draft_set(draft, SET_ENV, name, source);
    else if (strstr(value, "${") || (!*value && !cJSON_IsString(variable)))
        draft_leave_out(draft, source, "its value is not plain text");
    else
        draft_set(draft, SET_ENV, strf("%s=%s", name, value), source);
}

static void carry_port(Draft *draft, const Json *port)
{
    const char *text = str_replace(str_replace(scalar(port), "localhost:", ""), "127.0.0.1:", "");
    draft_set(draft, SET_PORTS, text, strf("port %s", scalar(port)));
}

/* A shell reads a dev container's names for the workspace as variables, except in single quotes. */
static void add_command(Draft *draft, const char *line, const char *source)
{
    const char *rest = line;
    EACH_STRING (name, STRINGS("containerWorkspaceFolder", "localWorkspaceFolder")) {
        const char *use = strf("${%s}", *name);
        if (strstr(line, use) && !strchr(line, '\'')) {
            line = strf("%s=$PWD; %s", *name, line);
            rest = str_replace(rest, use, "");
        }
    }
    if (strstr(rest, "${local") || strstr(rest, "${container") || strstr(rest, "${devcontainerId")) {
        draft_leave_out(draft, source, "it uses a variable that only a dev container has");
    } else if (!str_eq(line, text_escape(line))) {
        draft_leave_out(draft, source, "it is not one plain line; put it in a script");
    } else if (*line) {
        vec_push(&draft->setup, line);
        if (strstr(line, "apt ") || strstr(line, "apt-get "))
            vec_push_once(&draft->advice,
                          "what apt installs in SAGENT_SETUP lasts for one run; list those packages in "
                          "SAGENT_APT_PACKAGES");
    }
}

/* A line for a shell, the words of one program, or several of either under names. */
static void carry_command(Draft *draft, const Json *command)
{
    StrVec words = {0};
    EACH_JSON (part, command) {
        if (cJSON_IsObject(command))
            carry_command(draft, part);
        else
            vec_push(&words, scalar(part));
    }
    add_command(draft, words.len ? shell_join(words.items) : str_trim(scalar(command)), command->string);
}

typedef struct {
    const char *keys;
    void (*carry)(Draft *draft, const Json *value);
    enum { WHOLE, EACH_MEMBER, EACH_ITEM } takes;
    const char *reason; /* with neither this nor `carry`, it only concerns an editor */
} Property;

/* In the order in which they take effect. */
static const Property properties[] = {
    {"image", carry_image, .takes = WHOLE},
    {"features", carry_feature, .takes = EACH_MEMBER},
    {"containerEnv remoteEnv", carry_variable, .takes = EACH_MEMBER},
    {"forwardPorts appPort", carry_port, .takes = EACH_ITEM},
    {"onCreateCommand updateContentCommand postCreateCommand", carry_command, .takes = WHOLE},
    {"build dockerFile", .reason = "put the Dockerfile's RUN and ENV lines in a file, for SAGENT_DOCKERFILE"},
    {"dockerComposeFile service runServices", .reason = "run `docker compose up` inside the sandbox"},
    {"postStartCommand postAttachCommand", .reason = "SAGENT_SETUP runs once, and not at each start"},
    {"initializeCommand", .reason = "a project cannot run commands on the host"},
    {"mounts", .reason = "name the folders in SAGENT_EXTRA_MOUNTS"},
    {"hostRequirements", .reason = "MEMORY_LIMIT and CPU_LIMIT set ceilings, not requirements"},
    {"remoteUser containerUser", .reason = "the agent runs as you"},
    {"name $schema customizations extensions settings portsAttributes otherPortsAttributes", .takes = WHOLE},
};

static void carry_property(Draft *draft, const Property *property, const Json *value)
{
    if (property->reason) {
        draft_leave_out(draft, value->string, property->reason);
    } else if (property->takes == EACH_MEMBER && !cJSON_IsObject(value)) {
        draft_leave_out(draft, value->string, "it is not an object");
    } else if (property->takes == EACH_MEMBER || (property->takes == EACH_ITEM && cJSON_IsArray(value))) {
        EACH_JSON (member, value)
            property->carry(draft, member);
    } else if (property->carry) {
        property->carry(draft, value);
    }
}

bool draft_devcontainer(Draft *draft, const Buf *content, Error *err)
{
    char *text = str_copy(buf_text(content), content->len);
    const char *stop = text;
    make_plain_json(text);
    const Json *json = cJSON_ParseWithOpts(text, &stop, true);
    if (!cJSON_IsObject(json)) {
        size_t line = 1;
        for (const char *c = text; !json && c < stop; c++)
            line += *c == '\n';
        return fail(err,
                    "this is not a JSON object: reading stopped at line %zu\n"
                    "correct it, or move it away to start without it",
                    line);
    }
    StrVec known = {0};
    EACH_IN_ARRAY (property, properties) {
        const StrVec keys = str_split(property->keys, " ");
        vec_extend(&known, keys.items);
        EACH (key, &keys)
            EACH_JSON (value, json)
                if (str_eq(value->string, *key))
                    carry_property(draft, property, value);
    }
    EACH_JSON (value, json)
        if (!strings_have(known.items, value->string))
            draft_leave_out(draft, value->string, "no setting matches it");
    return true;
}
