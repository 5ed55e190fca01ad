/* A build's output: all of it to the log, one line a step to the user, and a likely cause on failure. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"

/* A step's title is the argument of a no-op at its start, which every builder echoes. */
#define TITLE_MARK "RUN : \""

typedef struct {
    int log;
    StrVec titles;
    size_t reached;
    size_t logged_out, logged_err, scanned;
} Progress;

static StrVec titles_in(const char *text)
{
    StrVec titles = {0};
    while ((text = strstr(text, TITLE_MARK)))
        vec_push(&titles, str_before(text += strlen(TITLE_MARK), "\""));
    return titles;
}

static void log_new(int log, const Buf *output, size_t *logged)
{
    fd_write(log, buf_text(output) + *logged, output->len - *logged);
    *logged = output->len;
}

static void on_output(Child *child)
{
    Progress *progress = child->context;
    log_new(progress->log, &child->out, &progress->logged_out);
    log_new(progress->log, &child->err, &progress->logged_err);
    const char *fresh = buf_text(&child->out) + progress->scanned, *end = strrchr(fresh, '\n');
    if (!end)
        return;
    const StrVec seen = titles_in(str_copy(fresh, (size_t)(end - fresh)));
    progress->scanned += (size_t)(end - fresh);
    for (size_t step = progress->reached; step < progress->titles.len; step++) {
        if (strings_have(seen.items, progress->titles.items[step])) {
            progress->reached = step + 1;
            report_notice("[%zu/%zu] %s", step + 1, progress->titles.len, progress->titles.items[step]);
        }
    }
}

bool run_logged(Child *child, const char *dockerfile, int log, Error *err)
{
    Progress progress = {.log = log, .titles = titles_in(dockerfile)};
    const Buf heading = buf_of(strf("$ %s\n", shell_join(child->argv.items)));
    fd_write(log, heading.data, heading.len);
    child->streams = child->output_file ? STREAMS_CAPTURED : STREAMS_MERGED;
    child->output_limit = 64 * MIB;
    child->on_output = on_output;
    child->context = &progress;
    const bool succeeded = child_run(child, err);
    child->context = NULL;
    /* An archive would otherwise stay in memory for as long as the sandbox runs. */
    pool_resize(child->input.data, 0);
    child->input = (Buf){0};
    return succeeded;
}

typedef struct {
    const char *const *symptoms; /* in lower case */
    const char *cause, *fix;
} Diagnosis;

static const Diagnosis certificate_trouble = {
    STRINGS("self-signed certificate", "self signed certificate", "self_signed_cert",
            "unable to get local issuer", "unable_to_get_issuer", "unable_to_verify_leaf",
            "certificate verify failed", "certificate verification failed", "unknownissuer",
            "unknown authority"),
    "a server's certificate is not trusted, so this network probably inspects HTTPS",
    "set SAGENT_CA_BUNDLE to your organisation's certificate authority, as a PEM file"};

static const Diagnosis *const diagnoses[] = {
    &(const Diagnosis){STRINGS("no space left", "enospc", "enough free space"), "the engine's disk is full",
                       "free some space; `docker system df` shows what uses it"},
    &(const Diagnosis){STRINGS("not a valid certificate"), "a certificate in the bundle is damaged",
                       "check the file in SAGENT_CA_BUNDLE"},
    &certificate_trouble,
    &(const Diagnosis){
        STRINGS("temporary failure resolving", "could not resolve", "eai_again", "enotfound", "dns error"),
        "names cannot be looked up from a container",
        "check the network, a VPN, and the engine's DNS and proxy settings"},
    &(const Diagnosis){STRINGS("unable to locate package", "has no installation candidate"),
                       "a Debian package does not exist", "check SAGENT_APT_PACKAGES and SAGENT_APT_MIRROR"},
    &(const Diagnosis){STRINGS("etarget", "no matching version"), "that version of an agent does not exist",
                       "check the agent's SAGENT_*_VERSION setting, or the version in its description"},
    &(const Diagnosis){STRINGS("could not connect", "connection refused", "timed out", "etimedout", "econnre",
                               "network is unreachable", "failed to fetch"),
                       "a download failed", "check the network and SAGENT_APT_MIRROR, then try again"},
    &(const Diagnosis){STRINGS("cannot install the toolchain"), "that version of a toolchain is not available",
                       "check the SAGENT_*_VERSION settings"},
    &(const Diagnosis){
        STRINGS("does not start"),
        "an agent was installed but does not start; npm only warns when its binary fails to download",
        "try again"},
    &(const Diagnosis){STRINGS("code: 137", "status 137", "cannot allocate memory"),
                       "the build ran out of memory", "give the engine's VM more"},
};

/* BuildKit runs steps side by side, starts each line with its step's "#N ", and ends by quoting the Dockerfile.
 * This is what the step that failed has printed, or the whole output of another builder. */
static const char *failed_step(const char *output)
{
    const StrVec lines = str_split(output, "\r\n");
    const char *mark = NULL;
    EACH (line, &lines) {
        const size_t digits = **line == '#' ? strspn(*line + 1, DIGITS) : 0;
        if (!mark && digits > 0 && str_starts(*line + 1 + digits, " ERROR") &&
            !str_ends(*line, "context canceled"))
            mark = str_copy(*line, digits + strlen("# "));
    }
    if (!mark)
        return output;
    Buf step = {0};
    EACH (line, &lines)
        if (str_starts(*line, mark))
            buf_printf(&step, "%s\n", *line + strlen(mark));
    return buf_text(&step);
}

/* Only the end counts: earlier steps may have recovered from what they printed. */
static const char *log_tail(const char *log_path)
{
    const char *text = file_text(log_path);
    for (const char *later; (later = strstr(text + (*text != '\0'), "\n$ "));)
        text = later;
    text = failed_step(text);
    return strlen(text) > 6 * KIB ? text + strlen(text) - 6 * KIB : text;
}

static bool shows(const char *tail, const Diagnosis *diagnosis)
{
    EACH_STRING (symptom, diagnosis->symptoms)
        if (strstr(str_lower(tail), *symptom))
            return true;
    return false;
}

bool build_failed_on_certificate(const char *log_path)
{
    return shows(log_tail(log_path), &certificate_trouble);
}

static const char *last_lines(const char *tail)
{
    /* Docker's legacy builder colours whatever a step prints on stderr. */
    const StrVec lines = str_split(str_replace(str_replace(tail, "\033[91m", ""), "\033[0m", ""), "\r\n");
    return strings_join(lines.len > 8 ? lines.items + lines.len - 8 : lines.items, "\n");
}

static const Diagnosis *diagnosis_of(const char *tail)
{
    EACH_IN_ARRAY (diagnosis, diagnoses)
        if (shows(tail, *diagnosis))
            return *diagnosis;
    return NULL;
}

/* A layer's own words are always quoted, since they name the package or the line. The diagnoses know sagent's
 * steps, and would mislead about the user's. */
void diagnose_build(const char *log_path, const Layer *layer, Error *err)
{
    const char *tail = log_tail(log_path),
               *where = strf("the full log is %s", path_shown(log_path, place_home())),
               *what = layer ? strf("the layer for %s", layer->source) : "the image build";
    const Diagnosis *diagnosis = layer && layer->is_users ? NULL : diagnosis_of(tail);
    if (!diagnosis)
        error_set(err, "%s failed; its last lines were:\n%s\n%s", what, last_lines(tail), where);
    else
        error_set(err, "%s failed: %s\n%s%s\n%s", what, diagnosis->cause,
                  layer ? strf("%s\n", last_lines(tail)) : "", diagnosis->fix, where);
}
