/* The smaller readers. The first byte picks one. */
#include <string.h>

#include "../../src/hoststate/survey.h"
#include "fuzz.h"
#include "sagent/base/path.h"
#include "sagent/base/pattern.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/checkpoint/checkpoint.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/network/network.h"

static void read_manifest(const Buf *text)
{
    Manifest manifest, again;
    Buf copy = buf_of("");
    buf_add(&copy, text->data, text->len);
    if (!manifest_parse(&copy, &manifest))
        return;
    EACH (entry, &manifest)
        EXPECT((entry->path[0] != '/' || outside_kind(entry->path) != OUTSIDE_NONE ||
                path_within_any(entry->path, STRINGS(OUTSIDE_GIT, OUTSIDE_BRANCHES))) &&
               !strstr(strf("/%s/", entry->path), "/../"));
    Buf printed = manifest_print(&manifest, PRINT_FOR_STORE);
    EXPECT(manifest_parse(&printed, &again) && manifest_compare(&manifest, &again).len == 0);
}

/* The first line is the path. */
static void read_patterns(const Buf *text)
{
    const char *path = str_before(text->data, "\n");
    const StrVec lines = str_split(text->data + strlen(path), "\n");
    const Patterns patterns = patterns_of(&lines);
    const Pattern *match = patterns_match(&patterns, path, false);
    EXPECT(!match || (!match->negated && !match->folders_only));
}

static void read_command(const Buf *text)
{
    const Words words = words_of_script(text->data, STRINGS("HOME=/home/me"));
    EACH (word, &words)
        EXPECT(*word->text && !strchr(word->text, '\n'));
}

static void read_json(const Buf *text)
{
    const Json *settings = json_parse(text->data);
    EXPECT(!settings || !json_member(settings_adapted(settings, agent_named("claude"), true), "apiKeyHelper"));
}

static void read_url(const Buf *text)
{
    const Url url = url_parse(text->data);
    EXPECT(!strchr(url.host, '/') && !strchr(url.host, '@'));
    EXPECT(strlen(url_decode(url.userinfo)) <= strlen(url.userinfo));
}

static void read_certificates(const Buf *text)
{
    const char *certificates = NULL, *again = NULL;
    if (pem_certificates(text->data, &certificates, NULL))
        EXPECT(pem_certificates(certificates, &again, NULL) && str_eq(again, certificates));
}

static void read_log(const Buf *text)
{
    LogEntry entry;
    if (log_entry_parse(text->data, &entry)) /* a request for a port that cannot exist is logged too */
        EXPECT(str_eq(text_escape(entry.host), entry.host) && entry.port == (int)entry.port);
}

static void read_text(const Buf *text)
{
    EXPECT(!strpbrk(text_escape(text->data), "\033\r\n\a\b"));
    EXPECT(!strchr(shell_quote(text->data), '\n'));
    EXPECT(version_compare(text->data, text->data) == 0);
    EXPECT(strlen(transcripts_folder_name(text->data)) <= 208);
    EXPECT(text_to_time_ms(text->data) == 0 || strchr(text->data, ':'));
}

void fuzz(const Buf *input)
{
    static void (*const readers[])(const Buf *) = {read_manifest, read_patterns,     read_command, read_json,
                                                   read_url,      read_certificates, read_log,     read_text};
    if (input->len > 0)
        readers[(unsigned char)input->data[0] % COUNT(readers)](&(Buf){input->data + 1, input->len - 1, 0});
}
