/* Showing a project's .sagent.conf, and recording the user's approval of it. */
#include <string.h>
#include <unistd.h>

#include "common.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/settings/project_conf.h"
#include "sagent/sys/places.h"

/* Characters that take no room on the screen, or that change the direction of their neighbours. */
static bool is_invisible(uint32_t c)
{
    static const uint32_t ranges[][2] = {{0xad, 0xad},     {0x34f, 0x34f},   {0x61c, 0x61c},
                                         {0x115f, 0x1160}, {0x180b, 0x180f}, {0x200b, 0x200f},
                                         {0x2028, 0x202e}, {0x2060, 0x206f}, {0x3164, 0x3164},
                                         {0xfe00, 0xfe0f}, {0xfeff, 0xfeff}, {0xe0000, 0xe0fff}};
    EACH_IN_ARRAY (range, ranges)
        if (c >= (*range)[0] && c <= (*range)[1])
            return true;
    return false;
}

static const char *made_visible(const char *text)
{
    Buf shown = {0};
    for (text = text_escape(str_replace(text, "\t", " ")); *text;) {
        uint32_t character = 0;
        const size_t len = utf8_decode(text, &character);
        if (is_invisible(character))
            buf_printf(&shown, "<U+%04X>", (unsigned)character);
        else
            buf_add(&shown, text, len);
        text += len ? len : 1;
    }
    return buf_text(&shown);
}

/* Split as the files' readers do, so that a carriage return cannot hide a line in a comment. */
static StrVec lines_of(const ProjectFile *file)
{
    StrVec lines = {0};
    const char *text = str_replace(file ? buf_text(&file->content) : "", "\r\n", "\n");
    const char *after_byte_order_mark = str_after(text, "\xef\xbb\xbf");
    text = after_byte_order_mark ? after_byte_order_mark : text;
    while (*text) {
        const size_t len = strcspn(text, "\r\n");
        vec_push(&lines, str_copy(text, len));
        text += len + (text[len] != '\0');
    }
    return lines;
}

typedef struct {
    FILE *stream;
    const Settings *user_settings;
    ProjectConf project, earlier; /* `earlier` has no files unless a version was approved */
    ProjectConf outer;            /* failing that, what is approved for a folder above, if anything */
    StrVec widening, running;     /* the names of settings */
} Review;

static void print_mark(const Review *review, Style style, const char *text)
{
    fprintf(review->stream, "       %s\n", styled(review->stream, style, strf("^ %s", text)));
}

static void mark_entry(Review *review, const ProjectEntry *entry)
{
    const Setting *setting = &settings_table[entry->id];
    const Ruling ruling = project_ruling(entry, review->user_settings);
    const bool builds = setting->project == PROJECT_BUILD_FILE;
    if (ruling.widens) {
        print_mark(review, STYLE_RED, strf("widens access. %s", setting->help));
        vec_push_once(&review->widening, setting->name);
    }
    if (*entry->value && (builds || setting->project == PROJECT_COMMAND)) {
        print_mark(review, STYLE_YELLOW,
                   builds ? "runs code as root in an image build, where SAGENT_NETWORK does not apply"
                          : "runs code in the sandbox");
        vec_push_once(&review->running, setting->name);
    }
    if (ruling.blocker)
        print_mark(review, STYLE_CYAN, strf("held back where it would loosen your %s", ruling.blocker));
}

static void print_file(Review *review, const ProjectFile *file)
{
    const bool is_settings = file == review->project.files.items;
    const StrVec lines = lines_of(file);
    const StrVec earlier = lines_of(project_file(&review->earlier, file->name));
    const char *title = made_visible(path_shown(path_join(review->project.folder, file->name), place_home()));
    fprintf(review->stream, "%s\n", styled(review->stream, STYLE_BOLD, title));
    for (size_t i = 0; i < lines.len; i++) {
        const bool is_new = review->earlier.files.len > 0 && !strings_have(earlier.items, lines.items[i]);
        fprintf(review->stream, "%c%3zu | %s\n", is_new ? '+' : ' ', i + 1, made_visible(lines.items[i]));
        EACH (entry, &review->project.entries)
            if (is_settings && entry->line == i + 1)
                mark_entry(review, entry);
    }
    EACH (line, &earlier)
        if (**line && !strings_have(lines.items, *line))
            fprintf(review->stream, "-    | %s\n", made_visible(*line));
    fputc('\n', review->stream);
}

/* The summary comes last, so that no amount of padding can push it off the screen. */
static void print_review(Review *review)
{
    EACH (file, &review->project.files)
        print_file(review, file);
    if (review->earlier.files.len > 0 && !project_equal(&review->project, &review->earlier))
        fputs("This differs from what you approved: + marks a new line, and - one that is gone.\n",
              review->stream);
    if (review->outer.files.len > 0)
        fprintf(review->stream, "In this folder it takes the place of %s.\n",
                project_shown(review->outer.folder));
    const ProjectConf *in_force = review->outer.files.len > 0 ? &review->outer : &review->earlier;
    const StrVec loosened = project_loosened(&review->project, in_force);
    if (in_force->files.len > 0 && loosened.len > 0)
        fprintf(review->stream, "Looser than what you approved: %s\n", strings_join(loosened.items, ", "));
    if (review->widening.len > 0)
        fprintf(review->stream, "Widens access: %s\n", strings_join(review->widening.items, ", "));
    if (review->running.len > 0)
        fprintf(review->stream, "Runs code: %s\n", strings_join(review->running.items, ", "));
}

static bool check_named_files(const ProjectConf *project, Error *err)
{
    EACH (entry, &project->entries) {
        const ProjectFile *file = entry->id == SET_DOCKERFILE ? project_file(project, entry->value) : NULL;
        if (file && !user_lines_check(path_join(project->folder, file->name), &file->content, err))
            return false;
    }
    return true;
}

/* The files are read once, so a change while the question waits is not approved. */
static int review_and_approve(const Invocation *call, const char *folder, FILE *stream)
{
    Settings user_settings;
    Error err = {0};
    Review review = {.stream = stream, .user_settings = &user_settings};
    if (!settings_load_users(call->agent, place_working(), &call->overrides, &user_settings, &err) ||
        !project_read(folder, &review.project, &err) || !check_named_files(&review.project, &err))
        return exit_with(EXIT_USAGE, &err);
    const char *approved = approval_find(folder);
    ProjectConf in_force;
    if (approved && approval_read(approved, &in_force, &(Error){0}))
        *(str_eq(approved, folder) ? &review.earlier : &review.outer) = in_force;
    print_review(&review);
    if (fflush(stream) != 0) {
        error_set_errno(&err, "nothing was approved, because the file could not be shown");
        return exit_with(EXIT_REFUSED, &err);
    }
    if (project_equal(&review.project, &review.earlier)) {
        report_notice("%s is approved already", project_shown(folder));
        return 0;
    }
    if (!report_confirm("Approve these settings?", &err))
        return exit_with(EXIT_USAGE, &err);
    if (!approval_write(&review.project, &err))
        return exit_with(EXIT_REFUSED, &err);
    report_notice("approved %s", project_shown(folder));
    return 0;
}

bool offer_changed_project(const Invocation *call, const Settings *settings)
{
    return settings->project_changed && !call->dry_run && !report_assumes_yes() && isatty(STDIN_FILENO) &&
           isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
           review_and_approve(call, settings->project, stderr) == 0;
}

static int revoke_approval(const char *folder)
{
    Error err = {0};
    if (!folder)
        report_notice("no " PROJECT_FILE " is approved for this folder");
    else if (approval_revoke(folder, &err))
        report_notice("%s is no longer approved", project_shown(folder));
    return err.cause ? exit_with(EXIT_REFUSED, &err) : 0;
}

int command_trust(const Invocation *call)
{
    const char *approved = approval_find(place_working()), *found = project_conf_find(place_working());
    if (has_flag(call, "--revoke"))
        return revoke_approval(approved);
    if (found || approved)
        return review_and_approve(call, found ? found : approved, stdout);
    return exit_with(EXIT_USAGE, &(Error){"there is no " PROJECT_FILE " here", "`sagent init` writes one"});
}
