/* A .sagent.conf never takes from what the user hid, and a devcontainer.json yields only a valid one. */
#include "fuzz.h"
#include "sagent/settings/project_conf.h"

static void as_project_file(const Buf *input)
{
    ProjectConf project = {.folder = "/project"};
    Error err = {0};
    EXPECT(project_parse(input, &project, &err) || is_clear(&err));
    Settings users = settings_defaults();
    Value *hidden = &users.values[SET_HIDE];
    setting_apply(SET_HIDE, ".env", hidden, NULL);
    hidden->origin = "the user";
    EACH (entry, &project.entries) {
        const Ruling ruling = project_ruling(entry, &users);
        if (entry->id == SET_HIDE && ruling.value)
            EXPECT(setting_apply(SET_HIDE, ruling.value, hidden, NULL));
    }
    EXPECT(strings_have(hidden->items.items, ".env"));
    EACH (item, &hidden->items)
        EXPECT(**item != '!');
}

static void as_devcontainer(const Buf *input)
{
    Draft draft = {0};
    Error err = {0};
    EXPECT(draft_devcontainer(&draft, input, &err) || is_clear(&err));
    const Buf text = draft_text(&draft);
    ProjectConf project = {.folder = "/project"};
    EXPECT(project_parse(&text, &project, NULL) && project.entries.len == draft.lines.len);
}

void fuzz(const Buf *input)
{
    as_project_file(input);
    as_devcontainer(input);
}
