/* The volume that owns a sign-in which the host lacks, and the helpers that run the image's agent for an owner.
 * They have no workspace and none of a project's volumes. */
#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/project/volumes.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

#define STATE_FOLDER "sign-in-1"
#define OFFER_FILE "offer.json"

/* What the helper's script expects. */
#define SCRIPT "/opt/sagent/libexec/sign-in"
#define VOLUME_TARGET "/sign-in"
#define EARLIER_TARGET "/earlier"

const char *volume_of_owner(const Owners *owners)
{
    return strf("%s" SIGN_IN_VOLUME_END "%s", owners->agent->config_volume, owners->volume_suffix);
}

const char *owner_folder(const Owners *owners, SignInOwner owner)
{
    const Engine *engine = owners->engine;
    const char *identity = owner == OWNER_HOST
                               ? owners->host_file
                               : strf("%d %s %s", engine->is_podman, engine->endpoint ? engine->endpoint : "",
                                      volume_of_owner(owners));
    return place_state(path_join(STATE_FOLDER, hash_short(identity)));
}

bool owner_lock(const Owners *owners, SignInOwner owner, int *lock, Error *err)
{
    const char *folder = owner_folder(owners, owner);
    if (!folder_make(folder, err))
        return false;
    *lock = folder_open(folder);
    return (*lock >= 0 && lock_wait(*lock)) || fail_errno(err, "cannot lock %s", folder);
}

Json *volume_recall(const Owners *owners)
{
    return json_parse(file_text(path_join(owner_folder(owners, OWNER_VOLUME), OFFER_FILE)));
}

bool volume_remember(const Owners *owners, const Json *holding, const Json *supersedes, Error *err)
{
    Json *offer = offer_of(owners->agent, json_at(holding, "content"));
    json_set_number(offer, "format", SIGN_IN_FORMAT);
    json_set(offer, "account",
             json_at(holding, "account") ? json_copy(json_at(holding, "account")) : json_object());
    json_set(offer, "supersedes", supersedes ? json_copy(supersedes) : json_object());
    return file_ensure(path_join(owner_folder(owners, OWNER_VOLUME), OFFER_FILE), json_print_compact(offer),
                       err);
}

void sign_in_forget_volumes(void)
{
    const StrVec names = folder_list(place_state(STATE_FOLDER));
    EACH (name, &names)
        tree_remove(place_state(strf(STATE_FOLDER "/%s/" OFFER_FILE, *name)));
}

static const char *const *script_command(const Agent *agent, const char *verb, const char *const *command)
{
    StrVec folders = {0}, state_keys = {0}, words = {0};
    vec_push(&folders, agent->host_folder);
    vec_extend(&folders, agent->more_folders);
    vec_add(&state_keys, agent->sign_in.state_key);
    vec_add(&state_keys, agent->sign_in.state_account);
    Json *layout = json_object();
    json_set_string(layout, "file", agent->sign_in.file);
    json_set_string(layout, "state", agent->setup.state);
    json_set_strings(layout, "state_keys", state_keys.items);
    json_set_strings(layout, "folders", folders.items);
    json_set_string(layout, "folder_variable", agent->config_variable);
    json_set_strings(layout, "variables", agent->fixed_variables);
    vec_add(&words, SCRIPT, verb, json_print_compact(layout));
    vec_extend(&words, command);
    return words.items;
}

static Helper helper_for(const Owners *owners, const char *verb, const char *const *command)
{
    return (Helper){.image = owners->image, .command = script_command(owners->agent, verb, command)};
}

static bool run_helper(const Owners *owners, const Helper *helper, const Json **answer, Error *err)
{
    Child call;
    if (!engine_run_helper(owners->engine, helper, &call, err))
        return false;
    if (answer)
        *answer = json_parse(buf_text(&call.out));
    return !answer || cJSON_IsObject(*answer) ||
           fail(err, "the image's helper gave no answer\n`sagent build` makes the image again");
}

bool volume_read(const Owners *owners, const char *volume, const Json **holding, Error *err)
{
    Helper helper = helper_for(owners, "show", NULL);
    helper.root_with = STRINGS("DAC_OVERRIDE");
    PUSH(&helper.volumes, (HelperVolume){volume, VOLUME_TARGET, .writable = false});
    return run_helper(owners, &helper, holding, err);
}

bool volume_store(const Owners *owners, const Json *files, const char *earlier, Error *err)
{
    const User user = user_current();
    Json *order = json_object();
    json_set(order, "files", json_copy(files));
    json_set_string(order, "user", strf("%u:%u", (unsigned)user.uid, (unsigned)user.gid));
    Helper helper = helper_for(owners, "store", NULL);
    helper.root_with = STRINGS("CHOWN", "DAC_OVERRIDE");
    helper.must_finish = true;
    helper.input = json_print_compact(order);
    PUSH(&helper.volumes, (HelperVolume){volume_of_owner(owners), VOLUME_TARGET, .writable = true});
    if (earlier)
        PUSH(&helper.volumes, (HelperVolume){earlier, EARLIER_TARGET, .writable = true});
    return run_helper(owners, &helper, NULL, err);
}

bool image_renew(const Owners *owners, const Json *content, const Json **holding, Error *err)
{
    Json *order = json_object();
    json_set_string(order, "input", renewal_input(owners->agent));
    json_set_string(order, "done", owners->agent->sign_in.renew.done);
    Helper helper = helper_for(owners, "renew", renewal_command(owners->agent).items);
    if (content)
        json_set(order, "content", json_copy(content));
    else
        PUSH(&helper.volumes, (HelperVolume){volume_of_owner(owners), VOLUME_TARGET, .writable = true});
    helper.input = json_print_compact(order);
    helper.online = helper.reaches_loopback_proxy = helper.must_finish = true;
    return run_helper(owners, &helper, holding, err);
}

static Helper agent_on_volume(const Owners *owners, const StrVec *command, bool terminal)
{
    Helper helper = helper_for(owners, "run", command->items);
    helper.online = helper.reaches_loopback_proxy = helper.is_attached = true;
    helper.has_terminal = terminal;
    PUSH(&helper.volumes, (HelperVolume){volume_of_owner(owners), VOLUME_TARGET, .writable = true});
    return helper;
}

Child sign_in_volume_call(const Owners *owners, const StrVec *command, bool terminal)
{
    const Helper helper = agent_on_volume(owners, command, terminal);
    return engine_helper_call(owners->engine, &helper);
}

bool sign_in_run_on_volume(const Owners *owners, const StrVec *command, bool terminal, int *status, Error *err)
{
    /* The engine's complaints about the agent's container go to the user, so this one finds a network that is
     * gone. */
    const Helper trial = {
        .image = owners->image, .command = STRINGS("true"), .online = true, .reaches_loopback_proxy = true};
    const Helper agent = agent_on_volume(owners, command, terminal);
    AUTO_FD lock = -1;
    const Json *holding = NULL;
    Child ended;
    if (!owner_lock(owners, OWNER_VOLUME, &lock, err) || !volume_store(owners, json_object(), NULL, err) ||
        !run_helper(owners, &trial, NULL, err) ||
        (!engine_run_helper(owners->engine, &agent, &ended, err) && ended.end != CHILD_EXITED))
        return false;
    *status = ended.status;
    const Json *supersedes = json_at(volume_recall(owners), "supersedes");
    return volume_read(owners, volume_of_owner(owners), &holding, err) &&
           volume_remember(owners, holding, supersedes, err);
}
