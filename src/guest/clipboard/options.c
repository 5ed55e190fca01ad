/* The command lines of the six clipboard tools. Every selection and pasteboard is the one clipboard. */
#include <getopt.h>

#include "clipboard.h"

typedef enum { IGNORED, COPY, APPEND, CLEAR, PASTE, LIST, HELP, TYPE, TRIM, NO_NEWLINE, ECHO } Effect;

typedef struct {
    const char *name;
    char letter; /* or 0 */
    Effect effect;
    bool has_value;
} Option;

#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {"help", 'h', HELP, false}, {0}})

typedef struct {
    const char *name;
    ClipboardJob defaults;
    bool one_dash; /* its long options have one */
    enum { NO_OPERANDS, FILES, WORDS } operands;
    const Option *options;
} Tool;

static const Tool tools[] = {
    {"pbcopy", {.action = DO_COPY}, true, NO_OPERANDS, OPTIONS({"pboard", 0, IGNORED, true})},
    {"pbpaste",
     {.action = DO_PASTE},
     true,
     NO_OPERANDS,
     OPTIONS({"pboard", 0, IGNORED, true}, {"Prefer", 0, IGNORED, true})},
    {"xclip",
     {.action = DO_COPY},
     true,
     FILES,
     OPTIONS({"in", 'i', COPY, false}, {"out", 'o', PASTE, false}, {"target", 't', TYPE, true},
             {"filter", 'f', ECHO, false}, {"rmlastnl", 'r', TRIM, false}, {"selection", 0, IGNORED, true},
             {"display", 'd', IGNORED, true}, {"loops", 'l', IGNORED, true}, {"noutf8", 0, IGNORED, false},
             {"quiet", 0, IGNORED, false}, {"silent", 0, IGNORED, false}, {"verbose", 0, IGNORED, false},
             {"version", 0, HELP, false})},
    {"xsel",
     {.action = DO_GUESS},
     false,
     NO_OPERANDS,
     OPTIONS({"input", 'i', COPY, false}, {"output", 'o', PASTE, false}, {"append", 'a', APPEND, false},
             {"clear", 'c', CLEAR, false}, {"delete", 'd', CLEAR, false}, {"trim", 0, TRIM, false},
             {"clipboard", 'b', IGNORED, false}, {"primary", 'p', IGNORED, false},
             {"secondary", 's', IGNORED, false}, {"nodetach", 'n', IGNORED, false},
             {"display", 0, IGNORED, true}, {"selectionTimeout", 't', IGNORED, true},
             {"logfile", 'l', IGNORED, true}, {"version", 0, HELP, false})},
    {"wl-copy",
     {.action = DO_COPY},
     false,
     WORDS,
     OPTIONS({"type", 't', TYPE, true}, {"trim-newline", 'n', TRIM, false}, {"clear", 'c', CLEAR, false},
             {"primary", 'p', IGNORED, false}, {"foreground", 'f', IGNORED, false},
             {"paste-once", 'o', IGNORED, false}, {"seat", 's', IGNORED, true}, {"version", 'v', HELP, false})},
    {"wl-paste",
     {.action = DO_PASTE, .any_type = true, .add_newline = true},
     false,
     NO_OPERANDS,
     OPTIONS({"type", 't', TYPE, true}, {"no-newline", 'n', NO_NEWLINE, false},
             {"list-types", 'l', LIST, false}, {"primary", 'p', IGNORED, false}, {"seat", 's', IGNORED, true},
             {"version", 'v', HELP, false})},
};

enum { FIRST_LONG_CODE = 256 };

static const Tool *tool_named(const char *name)
{
    EACH_IN_ARRAY (tool, tools)
        if (str_eq(tool->name, name))
            return tool;
    return NULL;
}

/* What getopt returns for the option. */
static int code_of(const Tool *tool, const Option *option)
{
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - tool->options);
}

static void apply(Effect effect, ClipboardJob *job)
{
    static const ClipboardAction actions[] = {[COPY] = DO_COPY,   [APPEND] = DO_APPEND, [CLEAR] = DO_CLEAR,
                                              [PASTE] = DO_PASTE, [LIST] = DO_LIST,     [HELP] = DO_HELP};
    /* `xsel -a -i` still appends. */
    if (effect >= COPY && effect <= HELP && !(effect == COPY && job->action == DO_APPEND))
        job->action = actions[effect];
    if (effect == TYPE)
        job->type = optarg;
    job->trim_newline |= effect == TRIM;
    job->add_newline &= effect != NO_NEWLINE;
    job->echo |= effect == ECHO;
}

/* Leaves the operands at the end of `args`, from optind on. */
static bool read_options(const Tool *tool, const StrVec *args, ClipboardJob *job, Error *err)
{
    LIST_OF(struct option) names = {0};
    Buf letters = buf_of("");
    for (const Option *option = tool->options; option->name; option++) {
        PUSH(&names, (struct option){option->name, option->has_value, NULL, code_of(tool, option)});
        if (option->letter)
            buf_printf(&letters, "%c%s", option->letter, option->has_value ? ":" : "");
    }
    opterr = 0;
    for (;;) {
        const int code = (tool->one_dash ? getopt_long_only : getopt_long)(
            (int)args->len, (char *const *)(const void *)args->items, letters.data, names.items, NULL);
        if (code == -1)
            return true;
        if (code == '?')
            return fail(err, "an option is unknown or lacks its value\n%s", clipboard_usage(tool->name));
        for (const Option *option = tool->options; option->name; option++)
            if (code_of(tool, option) == code)
                apply(option->effect, job);
    }
}

bool clipboard_parse(const StrVec *args, ClipboardJob *job, Error *err)
{
    const Tool *tool = tool_named(args->items[0]);
    if (!tool)
        return fail(err, "call this through its link in /opt/sagent/bin");
    *job = tool->defaults;
    if (!read_options(tool, args, job, err))
        return false;
    if (tool->operands == NO_OPERANDS && args->items[optind])
        return fail(err, "unexpected argument \"%s\"\n%s", args->items[optind], clipboard_usage(tool->name));
    vec_extend(tool->operands == FILES ? &job->files : &job->words, args->items + optind);
    if (job->action == DO_PASTE && str_eq(job->type, "TARGETS"))
        job->action = DO_LIST;
    return true;
}

const char *clipboard_usage(const char *name)
{
    static const char *const operands[] = {[NO_OPERANDS] = "", [FILES] = " [FILE...]", [WORDS] = " [TEXT...]"};
    const Tool *tool = tool_named(name);
    Buf usage = buf_of(strf("usage: %s", name));
    for (const Option *option = tool->options; option->name; option++)
        if (option->effect != IGNORED && option->effect != HELP)
            buf_printf(&usage, " [%s%s%s]", tool->one_dash ? "-" : "--", option->name,
                       option->has_value ? " TYPE" : "");
    return strf("%s%s\nthis is sagent's bridge to the host's clipboard, for text and PNG images",
                buf_text(&usage), operands[tool->operands]);
}
