#include "sagent/base/sign_in_parts.h"

#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/text.h"

#define MAIN "main"
#define PROVIDER "provider:"
#define KEPT "kept:"

static void add_members(Json *parts, const char *prefix, const Json *object)
{
    EACH_JSON (member, cJSON_IsObject(object) ? object : NULL)
        json_set(parts, strf("%s%s", prefix, member->string), json_copy(member));
}

Json *sign_in_split(const SignInLayout *layout, const Json *file)
{
    Json *parts = json_object();
    if (layout->by_provider) {
        add_members(parts, PROVIDER, file);
        return parts;
    }
    Json *rest = json_object();
    add_members(rest, "", file);
    if (layout->kept)
        add_members(parts, KEPT, cJSON_DetachItemFromObjectCaseSensitive(rest, layout->kept));
    if (rest->child)
        json_set(parts, MAIN, rest);
    return parts;
}

Json *sign_in_join(const SignInLayout *layout, const Json *parts)
{
    Json *file = json_object();
    add_members(file, "", json_member(parts, MAIN));
    EACH_JSON (part, parts) {
        if (str_starts(part->string, PROVIDER))
            json_set(file, str_after(part->string, PROVIDER), json_copy(part));
        else if (str_starts(part->string, KEPT) && layout->kept)
            json_set(json_child(file, layout->kept), str_after(part->string, KEPT), json_copy(part));
    }
    return file;
}

bool sign_in_is_agents(const Json *part)
{
    return part && !str_starts(part->string, KEPT);
}

/* A sign-in to another server has its token under the same last key. */
const char *sign_in_mark(const SignInLayout *layout, const Json *part)
{
    EACH_STRING (path, part ? layout->tokens : NULL) {
        const char *dot = sign_in_is_agents(part) ? NULL : strrchr(*path, '.');
        const char *token = json_string(part, dot ? dot + 1 : *path, "");
        if (*token)
            return hash_bytes(token, strlen(token));
    }
    return NULL;
}

static const char *from_base64url(const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    Buf bytes = {0};
    unsigned bits = 0, count = 0;
    for (const char *digit; *text && (digit = strchr(digits, *text)); text++) {
        bits = (bits & 0xffU) << 6 | (unsigned)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            buf_putc(&bytes, (char)(bits >> count & 0xffU));
        }
    }
    return buf_text(&bytes);
}

int64_t sign_in_time(const Json *part, const char *path)
{
    const char *text = path ? json_string(part, path, NULL) : "";
    if (!text)
        return json_number(part, path, 0);
    const char *claims = strchr(text, '.');
    if (text_to_time_ms(text) || !claims)
        return text_to_time_ms(text);
    return json_number(json_parse(from_base64url(claims + 1)), "exp", 0) * 1000;
}
