/* Settings in JSON with comments, which cJSON refuses. */
#include <string.h>

#include "survey.h"

/* The length of the string, comment or single character at the start of the text. */
static size_t token_length(const char *text)
{
    size_t len = 1;
    if (str_starts(text, "//"))
        return strcspn(text, "\n");
    if (str_starts(text, "/*") && strstr(text + 2, "*/"))
        return (size_t)(strstr(text + 2, "*/") + 2 - text);
    if (text[0] != '"')
        return len;
    while (text[len] && text[len] != '"')
        len += text[len] == '\\' && text[len + 1] ? 2 : 1;
    return text[len] ? len + 1 : len;
}

static const char *plain_json(const char *text)
{
    Buf plain = {0};
    for (size_t len = 0; *text; text += len) {
        len = token_length(text);
        if (*text == '/' && len > 1) {
            buf_putc(&plain, ' ');
            continue;
        }
        size_t end = *text == '}' || *text == ']' ? plain.len : 0;
        while (end > 0 && strchr(" \t\r\n", plain.data[end - 1]))
            end--;
        if (end > 0 && plain.data[end - 1] == ',')
            plain.data[end - 1] = ' ';
        buf_add(&plain, text, len);
    }
    return buf_text(&plain);
}

Json *settings_parse(const char *text, const Agent *agent)
{
    return json_parse(agent->setup.has_comments ? plain_json(text) : text);
}
