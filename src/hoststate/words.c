/* The words of a command that are spelled out. They decide what comes along, and never whether a hook has
 * worked: the guest sees that when the hook runs. */
#include <string.h>

#include "sagent/base/path.h"
#include "survey.h"

#define NAME_CHARACTERS LETTERS DIGITS "_"
#define UNKNOWN "\3" /* in place of what only running it would tell */

enum { MOST_IN_A_FILE = 200 /* a project's files may be made to hold up the start */ };

/* The word after one of these and its options is a program again. */
static const char *const leading[] = {"!",       "{",     "do",    "elif",         "else", "env",  "exec",
                                      "if",      "nice",  "nohup", "setsid",       "then", "time", "until",
                                      "timeout", "while", "xargs", "/usr/bin/env", NULL};
static const char *const interpreters[] = {"sh",  "bash", "dash", "zsh",  "fish", "python*", "node",
                                           "bun", "deno", "ruby", "perl", "php",  NULL};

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

/* Adds one program's words, and empties `argv`. */
static void add_command(Words *words, StrVec *argv, const char *const *variables)
{
    const char *program = NULL;
    bool script_is_next = false;
    EACH_STRING (arg, argv->items) {
        const bool assigns = (*arg)[strspn(*arg, NAME_CHARACTERS)] == '=', is_option = **arg == '-';
        if (!program && (assigns || strings_have(leading, *arg) || strchr("-" DIGITS, **arg)))
            continue;
        if (script_is_next && str_ends(program, "sh") && is_option && str_ends(*arg, "c") && arg[1]) {
            const Words inner = words_of_script(arg[1], variables);
            EACH (word, &inner)
                PUSH(words, *word);
            break;
        }
        Word word = {is_option && strchr(*arg, '=') ? strchr(*arg, '=') + 1 : *arg, WORD_ARGUMENT};
        if (!program)
            word.role = WORD_PROGRAM;
        else if (has_script_suffix(word.text) || (script_is_next && !is_option))
            word.role = WORD_SCRIPT;
        script_is_next = !program && name_matches(interpreters, path_name(*arg));
        program = program ? program : *arg;
        if (*word.text && !strpbrk(word.text, UNKNOWN "*?\n"))
            PUSH(words, word);
    }
    *argv = (StrVec){0};
}

/* A $( ends the word even within quotes, so that the paths after it are seen. */
static const char *read_word(const char *c, const char *const *variables, char *quote, Buf *word)
{
    if (c[0] == '~' && c[1] == '/')
        buf_puts(word, env_lookup(variables, "HOME")), c++;
    while (*c && (*quote || !strchr(" \t\r\n;&|()<>", *c))) {
        if (*c == *quote || (!*quote && (*c == '"' || *c == '\''))) {
            *quote = (char)(*quote ? '\0' : *c);
            c++;
        } else if (*quote == '\'' || !strchr("\\$", *c)) {
            buf_putc(word, *c++);
        } else if (*c == '\\') {
            buf_add(word, c + 1, c[1] && c[1] != '\n');
            c += c[1] ? 2 : 1;
        } else if (*(c = expand(c, variables, word)) == '(') {
            break;
        }
    }
    return c;
}

Words words_of_script(const char *script, const char *const *variables)
{
    Words words = {0};
    StrVec argv = {0};
    char quote = '\0', outer_quote = '\0';
    for (const char *c = script; *(c += strspn(c, " \t\r"));) {
        const bool is_redirected = *c == '<' || *c == '>', goes_on = *c == ')';
        Buf word = {0};
        if (*c == '#') {
            c += strcspn(c, "\n");
        } else if (strchr("\n;&|(", *c)) {
            outer_quote = (char)(*c++ == '(' ? quote : outer_quote);
            quote = '\0';
            add_command(&words, &argv, variables);
        } else if (goes_on) {
            add_command(&words, &argv, variables);
            quote = outer_quote, outer_quote = '\0';
            c = read_word(c + 1, variables, &quote, &word);
            vec_push(&argv, UNKNOWN);
        } else {
            c = read_word(is_redirected ? c + strspn(c, "<>& ") : c, variables, &quote, &word);
            vec_add(&argv,
                    is_redirected || (*c == '>' && str_only(buf_text(&word), DIGITS)) ? NULL : buf_text(&word));
        }
    }
    add_command(&words, &argv, variables);
    return words;
}

Words words_of_argv(const StrVec *argv, const char *const *variables)
{
    Words words = {0};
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
    add_command(&words, &expanded, variables);
    return words;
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
