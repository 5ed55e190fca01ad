/* What goes on top of the shared image. Each layer is an image of its own that starts from the one before, and
 * those that most projects have in common come first. Only the last holds lines that are not sagent's. */
#include <string.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/settings/tools.h"

#define SCRIPTS "/opt/sagent/build/"

static const char *agent_steps(const Agent *agent)
{
    if (agent->in_image)
        return "";
    return strf("COPY docker/build/agent " SCRIPTS "\nRUN : \"%s\" && " SCRIPTS "agent %s %s\n",
                str_only(agent->title, LETTERS DIGITS " .-") ? agent->title : "the agent",
                shell_quote(agent->name), shell_quote(strf("%s@%s", agent->package, agent->version)));
}

/* Each tool is a step of its own, so that the engine's cache keeps those before a new one. */
static const char *tool_steps(const Settings *settings)
{
    Buf steps = {0};
    for (const Tool *tool = tools_table; tool->name; tool++)
        if (tool_is_listed(tool, setting_list(settings, SET_TOOLS)))
            buf_printf(&steps, "RUN : \"%s\" && " SCRIPTS "tool %s %s %s\n%s", tool->title, tool->source,
                       tool->package, tool->programs, tool->variables ? strf("ENV %s\n", tool->variables) : "");
    return steps.len > 0 ? strf("COPY docker/build/tool " SCRIPTS "\n%s", steps.data) : "";
}

static const char *package_steps(const StrVec *packages, size_t from, size_t to)
{
    StrVec some = {0};
    for (size_t i = from; i < to; i++)
        vec_push(&some, packages->items[i]);
    return some.len > 0
               ? strf("RUN : \"your Debian packages\" && " SCRIPTS "apt-install %s\n", shell_join(some.items))
               : "";
}

/* What the lines install for Python, say, must be there for the Python that the sandbox runs. */
static const char *toolchain_steps(const Settings *settings)
{
    const char *chosen = toolchains_chosen(settings);
    return !*chosen
               ? ""
               : strf("ARG " TOOLCHAINS_VARIABLE "=\"%s\"\n%sENV PATH=/opt/sagent/chosen:$PATH\n"
                      "RUN : \"your versions\" && " SANDBOX_TOOLCHAINS_PROGRAM " build\n",
                      chosen, strstr(chosen, "java=") ? "ARG JAVA_HOME=/opt/sagent/chosen/java-home\n" : "");
}

/* In the image, installers are pointed at the home folder, which a volume hides. These send them elsewhere. */
static const char *user_steps(const Settings *settings, const char *lines)
{
    if (!*lines)
        return "";
    return strf("ARG DEBIAN_FRONTEND=noninteractive\n"
                "ARG GOBIN=/usr/local/bin\n"
                "ARG CARGO_INSTALL_ROOT=/usr/local\n"
                "ARG UV_TOOL_DIR=/opt/uv/tools\n"
                "ARG UV_TOOL_BIN_DIR=/usr/local/bin\n"
                "ARG UV_PYTHON_INSTALL_DIR=/opt/uv/python\n"
                "%s%s"
                "USER root\n"
                "COPY docker/build/finish-layer " SCRIPTS "\n"
                "RUN [\"" SCRIPTS "finish-layer\"]\n"
                "ENTRYPOINT [\"/usr/bin/tini\", \"-g\", \"--\"]\n",
                toolchain_steps(settings), lines);
}

const char *layer_dockerfile(const LayerRecipe *recipe)
{
    return strf("FROM %s\nUSER root\n"
                "ENV HOME=/root USER=root NPM_CONFIG_PREFIX=/usr/local RUSTUP_HOME=/root/.rustup\n"
                "%s"
                "ENV HOME=/home/agent USER=agent NPM_CONFIG_PREFIX=/home/agent/.npm-global/node-%s "
                "RUSTUP_HOME=/home/agent/.rustup\n"
                "USER agent\n",
                recipe->from, recipe->steps, settings_table[SET_NODE_VERSION].fallback);
}

static void add_layer(Image *image, Layer layer)
{
    if (*layer.steps)
        PUSH(&image->layers, layer);
}

bool layers_describe(const Settings *settings, const Agent *agent, Image *image, Error *err)
{
    const StrVec *packages = setting_list(settings, SET_APT_PACKAGES);
    const char *path = setting_text(settings, SET_DOCKERFILE), *lines = "";
    if (*path && !user_lines_read(path, &lines, err))
        return fail_within(err, "SAGENT_DOCKERFILE");
    add_layer(image, (Layer){.source = agent->title, .steps = agent_steps(agent)});
    add_layer(image, (Layer){.source = "SAGENT_TOOLS", .steps = tool_steps(settings)});
    add_layer(image, (Layer){.source = "SAGENT_APT_PACKAGES",
                             .steps = package_steps(packages, 0, packages->len),
                             .packages = *packages});
    add_layer(image,
              (Layer){.source = "SAGENT_DOCKERFILE", .steps = user_steps(settings, lines), .is_users = true});
    return true;
}

static const char *tag_on(const char *parent, const char *steps)
{
    return strf(IMAGE_REPOSITORY ":%s", hash_short(layer_dockerfile(&(LayerRecipe){parent, steps})));
}

void layers_name(Image *image)
{
    const Layers unnamed = image->layers;
    image->layers = (Layers){0}; /* an image and its twin must not share the list */
    image->tag = image->own_tag = image->shared_tag;
    EACH (each, &unnamed) {
        Layer layer = *each;
        layer.parent = image->tag;
        image->tag = layer.tag = tag_on(layer.parent, layer.steps);
        if (!layer.is_users)
            image->own_tag = layer.tag;
        PUSH(&image->layers, layer);
    }
}

/* A tag says nothing of an update to the image below it. The digests of the two images' contents do. */
LayerState layer_state(const Engine *engine, const char *tag, const char *parent)
{
    const char *own = engine_image_contents(engine, tag);
    if (!own)
        return LAYER_MISSING;
    const char *below = engine_image_contents(engine, parent);
    return below && str_starts(own, below) ? LAYER_CURRENT : LAYER_OUTDATED;
}

LayerRecipe layer_shortest_recipe(const Engine *engine, const Layer *layer)
{
    const StrVec *packages = &layer->packages;
    for (size_t count = packages->len; count-- > 1;) {
        const char *earlier = tag_on(layer->parent, package_steps(packages, 0, count));
        if (layer_state(engine, earlier, layer->parent) == LAYER_CURRENT)
            return (LayerRecipe){earlier, package_steps(packages, count, packages->len)};
    }
    return (LayerRecipe){layer->parent, layer->steps};
}

const char *image_whole_dockerfile(const Image *image)
{
    Buf text = buf_of(image->dockerfile);
    EACH (layer, &image->layers) {
        const char *own = layer_dockerfile(&(LayerRecipe){layer->parent, layer->steps});
        buf_printf(&text, "\n# The layer for %s.%s", text_escape(layer->source), strchr(own, '\n'));
    }
    return buf_text(&text);
}
