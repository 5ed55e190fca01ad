#include "manifests.h"

#include <stdlib.h>
#include <string.h>

#include "sagent/base/path.h"

static Entry entry_of(const char *word)
{
    const char *link = strstr(word, "->"), *content = strchr(word, '='), *left_out = strchr(word, '!');
    if (link)
        return (Entry){str_copy(word, (size_t)(link - word)), link + 2, .kind = ENTRY_LINK};
    if (content)
        return (Entry){str_before(word, "="), str_before(content + 1, "*"),
                       .size = strchr(content, '*') ? atoll(strchr(content, '*') + 1) : 0, .mode = 0644,
                       .kind = *word == '/' && word[1] == 'b' ? ENTRY_BRANCH : ENTRY_FILE};
    if (left_out)
        return (Entry){str_before(word, "!"), NO_CONTENT, (uint64_t)atoll(left_out + 2),
                       .kind = (EntryKind)left_out[1]};
    return (Entry){path_tidy(word), NO_CONTENT, .mode = 0755, .kind = ENTRY_FOLDER};
}

Manifest manifest_of(const char *words)
{
    Changes changes = {0};
    const StrVec list = str_split(words, " ");
    EACH (word, &list) {
        const Entry *entry = entry_copy(entry_of(*word));
        PUSH(&changes, (Change){entry->path, NULL, entry});
    }
    changes_sort(&changes);
    return manifest_apply(&(Manifest){0}, &changes);
}

const char *words_for(const Manifest *manifest)
{
    StrVec words = {0};
    EACH (entry, manifest)
        vec_push(&words,
                 entry->kind == ENTRY_FOLDER ? strf("%s/", entry->path)
                 : entry_is_left_out(entry)
                     ? strf("%s!%c", entry->path, entry->kind)
                     : strf("%s%s%s", entry->path, entry->kind == ENTRY_LINK ? "->" : "=", entry->content));
    return strings_join(words.items, " ");
}
