/* The programs and files that a command or a text names, as far as can be told without running anything. */
#include <string.h>

#include "sagent/path.h"
#include "survey.h"

#define NAME_CHARACTERS LETTERS DIGITS "_"
#define UNKNOWN "\3" /* in place of what only running it would tell */

enum { DEEPEST = 8, MOST_IN_A_FILE = 200 /* a project's files may be made to hold up the start */ };

/* The word after one of these and its options is a command again. */
static const char *const leading[] = {"!",    "{",     "do",      "elif",  "else",   "env",
                                      "exec", "if",    "nice",    "nohup", "setsid", "then",
                                      "time", "until", "timeout", "while", "xargs",  NULL};
static const char *const built_in[] = {
    ":",    "[",       "[[",       "]]",      "}",        "alias",  "break", "builtin", "case",
    "cd",   "command", "continue", "declare", "disown",   "done",   "echo",  "esac",    "eval",
    "exit", "export",  "fi",       "for",     "function", "hash",   "let",   "local",   "mapfile",
    "popd", "printf",  "pushd",    "read",    "readonly", "return", "set",   "shift",   "shopt",
    "test", "trap",    "type",     "ulimit",  "umask",    "unset",  "wait",  "which",   NULL};
static const char *const shells[] = {"sh", "bash", "dash", "zsh", NULL};
static const char *const interpreters[] = {"python*", "node", "bun",  "deno", "ruby",
                                           "perl",    "php",  "fish", NULL};

bool has_script_suffix(const char *name)
{
    const char *dot = strrchr(path_name(name), '.');
    return strings_have(STRINGS(".sh", ".bash", ".zsh", ".fish", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts",
                                ".rb", ".pl", ".php", ".lua", ".awk", ".jq"),
                        dot);
}

/* `c` is at a dollar sign. Adds the value, and returns what follows the variable. */
static const char *expand(const char *c, const char *const *variables, Buf *word)
{
    const bool braced = c[1] == '{';
    const char *start = c + 1 + braced, *name = str_copy(start, strspn(start, NAME_CHARACTERS));
    const char *end = start + strlen(name), *value = env_lookup(variables, name);
    buf_puts(word, value && (!braced || *end == '}' || str_starts(end, ":-")) ? value : UNKNOWN);
    for (int open = braced; open > 0 && *end; end++)
        open += (*end == '{') - (*end == '}');
    return end;
}

typedef struct {
    const char *const *variables;
    Words words;
    int depth;
} Reader;

static const char *read_script(Reader *reader, const char *c, char closer);

static void add_word(Reader *reader, Word word)
{
    if (*word.text && !strpbrk(word.text, UNKNOWN "*?\n"))
        PUSH(&reader->words, word);
}

static bool is_assignment(const char *word)
{
    return word[strspn(word, NAME_CHARACTERS)] == '=';
}

static void add_command(Reader *reader, const char *const *argv)
{
    for (bool led = false; argv && *argv; argv++) {
        const bool leads = strings_have(leading, str_eq(*argv, "/usr/bin/env") ? "env" : *argv);
        if (!leads && !is_assignment(*argv) && !(led && strchr("-" DIGITS, **argv)))
            break;
        led |= leads;
    }
    if (!argv || !*argv || strings_have(built_in, *argv))
        return;
    const char *name = path_name(*argv);
    const bool is_shell = strings_have(shells, name), sources = strings_have(STRINGS("source", "."), *argv);
    bool script_is_next = is_shell || name_matches(interpreters, name);
    if (!sources)
        add_word(reader, (Word){*argv, WORD_PROGRAM});
    for (const char *const *arg = argv + 1; *arg; arg++) {
        if (is_shell && **arg == '-' && str_ends(*arg, "c") && arg[1]) {
            read_script(reader, arg[1], '\0');
            return;
        }
        const bool is_option = **arg == '-';
        const char *text = is_option && strchr(*arg, '=') ? strchr(*arg, '=') + 1 : *arg;
        add_word(reader,
                 (Word){text, has_script_suffix(text) || (script_is_next && !is_option) ? WORD_SCRIPT
                                                                                        : WORD_ARGUMENT});
        script_is_next = false;
    }
}

static const char *read_word(Reader *reader, const char *c, Buf *word)
{
    if (c[0] == '~' && c[1] == '/')
        buf_puts(word, env_lookup(reader->variables, "HOME")), c++;
    for (char quote = '\0'; *c && (quote || !strchr(" \t\r\n;&|()<>", *c));) {
        if (*c == quote || (!quote && (*c == '"' || *c == '\''))) {
            quote = (char)(quote ? '\0' : *c);
            c++;
        } else if (quote == '\'' || !strchr("\\$`", *c)) {
            buf_putc(word, *c++);
        } else if (*c == '\\') {
            buf_add(word, c + 1, c[1] && c[1] != '\n');
            c += c[1] ? 2 : 1;
        } else if (*c == '`' || str_starts(c, "$((")) {
            const char *closer = *c == '`' ? "`" : "))", *end = strstr(c + 1, closer);
            buf_puts(word, UNKNOWN);
            c = end ? end + strlen(closer) : c + strlen(c);
        } else if (c[1] == '(') {
            buf_puts(word, UNKNOWN);
            c = read_script(reader, c + 2, ')');
        } else {
            c = expand(c, reader->variables, word);
        }
    }
    return c;
}

/* `c` is at the word that will end it. */
static const char *after_here_document(Reader *reader, const char *c)
{
    Buf last = {0};
    c = read_word(reader, c, &last);
    for (c += strcspn(c, "\n"); *c;) {
        const char *line = str_before(c + 1, "\n");
        c += 1 + strlen(line);
        if (str_eq(str_trim(line), buf_text(&last)))
            break;
    }
    return c;
}

/* Returns what follows the closer. */
static const char *read_script(Reader *reader, const char *c, char closer)
{
    if (reader->depth == DEEPEST)
        return c + strlen(c);
    reader->depth++;
    StrVec argv = {0};
    bool in_patterns = false; /* of a `case` */
    for (bool redirected = false; *(c += strspn(c, " \t\r")) && (*c != closer || in_patterns);) {
        const char *after_number = c + strspn(c, DIGITS);
        if (*c == '#') {
            c += strcspn(c, "\n");
        } else if (str_starts(after_number, "<<") && after_number[2] != '<') {
            c = after_here_document(reader, after_number + strspn(after_number, "<- "));
        } else if (*after_number == '<' || *after_number == '>' || str_starts(c, "&>")) {
            c = after_number + strspn(after_number, "<>&");
            redirected = true;
        } else if (strchr("\n;&|()", *c)) {
            in_patterns |= argv.len > 0 && strings_have(argv.items, "case") && strings_have(argv.items, "in");
            add_command(reader, in_patterns || str_starts(c, "()") ? NULL : argv.items);
            in_patterns =
                str_starts(c, ";;") || (in_patterns && *c != ')' && !strings_have(argv.items, "esac"));
            argv = (StrVec){0};
            c = *c == '(' && !in_patterns ? read_script(reader, c + 1, ')') : c + 1;
        } else {
            Buf word = {0};
            c = read_word(reader, c, &word);
            vec_add(&argv, redirected ? NULL : buf_text(&word));
            redirected = false;
        }
    }
    add_command(reader, argv.items);
    reader->depth--;
    return c + (*c != '\0');
}

Words words_of_script(const char *script, const char *const *variables)
{
    Reader reader = {.variables = variables};
    read_script(&reader, script, '\0');
    return reader.words;
}

Words words_of_argv(const StrVec *argv, const char *const *variables)
{
    Reader reader = {.variables = variables};
    StrVec expanded = {0};
    EACH (arg, argv) {
        const bool at_home = str_starts(*arg, "~/");
        Buf word = buf_of(at_home ? env_lookup(variables, "HOME") : "");
        for (const char *c = *arg + at_home; *c;)
            if (str_starts(c, "${"))
                c = expand(c, variables, &word);
            else
                buf_putc(&word, *c++);
        vec_push(&expanded, buf_text(&word));
    }
    add_command(&reader, expanded.items);
    return reader.words;
}

Words words_of_shell_file(const char *name, const char *text, const char *home)
{
    const char *line = str_before(text, "\n");
    const bool is_shell =
        str_starts(line, "#!") ? strstr(line, "sh") && !strstr(line, "fish") : str_ends(name, ".sh");
    const Words all = words_of_script(is_shell ? text : "", STRINGS(strf("HOME=%s", home)));
    Words named = {0};
    StrVec tried = {0};
    EACH (word, &all) {
        if (word->role == WORD_ARGUMENT || tried.len == MOST_IN_A_FILE || strings_have(tried.items, word->text))
            continue;
        vec_push(&tried, word->text);
        if (!strstr(text, strf("%s()", word->text)) && !strstr(text, strf("%s ()", word->text)) &&
            !strstr(text, strf("function %s", word->text)))
            PUSH(&named, *word);
    }
    return named;
}

StrVec imports_of(const char *text)
{
    StrVec imports = {0};
    for (const char *c = text; imports.len < MOST_IN_A_FILE && *(c += strcspn(c, "@`"));) {
        if (*c == '`') {
            const char *fence = str_copy(c, strspn(c, "`")), *end = strstr(c + strlen(fence), fence);
            c = (end ? end : c) + strlen(fence);
            continue;
        }
        const char *word = c == text || strchr(" \t\n", c[-1]) ? str_before(c + 1, " \t\r\n#") : "";
        if (*word)
            vec_push(&imports, word);
        c++;
    }
    return imports;
}
