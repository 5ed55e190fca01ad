/* TOML, by way of the image's parser. It runs in a container of its own, which has no volume and no network:
 * the text may hold secrets that the sandbox must not see, and the answer decides which files are read. The
 * answer is kept until the text changes, so an ordinary start runs nothing. */
#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/places.h"
#include "survey.h"

static const char *kept_at(const char *physical)
{
    return place_cache(path_join("toml-1", hash_short(physical)));
}

Json *toml_recall(const char *physical, const char *text)
{
    Json *kept = json_parse(file_text(kept_at(physical)));
    return str_eq(json_string(kept, "of", NULL), hash_bytes(text, strlen(text))) ? kept : NULL;
}

bool setup_parse_unread(const Facts *facts, const Engine *engine, const char *image, Error *err)
{
    Json *texts = json_array();
    EACH (document, &facts->setup.survey->documents)
        if (document->unread)
            cJSON_AddItemToArray(texts, cJSON_CreateString(buf_text(&document->content)));
    const Helper helper = {.image = image,
                           .command = STRINGS(SANDBOX_TOML, "read"),
                           .workspace = facts->workspace.physical,
                           .input = json_print_compact(texts)};
    Child parser;
    if (!engine_run_helper(engine, &helper, &parser, err))
        return fail_within(err, "cannot parse the agent's TOML settings");
    const Json *answer = json_first(json_parse(buf_text(&parser.out)));
    EACH (document, &facts->setup.survey->documents) {
        if (!document->unread)
            continue;
        if (!cJSON_IsObject(answer))
            return fail(err,
                        "the image's TOML parser gave no answer for %s\n`sagent build` makes the image again",
                        path_shown(document->file.path, facts->home));
        Json *kept = json_copy(answer);
        json_set_string(kept, "of", hash_bytes(buf_text(&document->content), document->content.len));
        const Buf text = buf_of(json_print_compact(kept));
        if (!file_write(kept_at(document->file.physical), &text, 0600, err))
            return false;
        answer = answer->next;
    }
    return true;
}
