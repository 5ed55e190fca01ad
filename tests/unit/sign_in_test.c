#include "unit.h"

#include "sagent/base/path.h"
#include "sagent/secrets/secrets.h"

static const char *as_it_is(const char *path)
{
    return path_resolve(path).physical;
}

static LentSignIn lent_of(const char *agent, const char *file)
{
    static const Engine engine = {0};
    const Owners owners = {.agent = agent_named(agent),
                           .engine = &engine,
                           .volume_suffix = "",
                           .uses_host = true,
                           .host_file = path_join(scratch_folder(), "auth.json"),
                           .trusted_path = as_it_is};
    put_file(owners.host_file, file);
    return sign_in_lent(&owners);
}

TEST(each_provider_keeps_its_lasting_token_unless_it_has_no_other)
{
    const LentSignIn lent =
        lent_of("opencode", "{\"late\": {\"access\": \"a\", \"refresh\": \"lasting\", \"expires\": 9},"
                            "\"soon\": {\"access\": \"b\", \"refresh\": \"lasting\", \"expires\": 5},"
                            "\"single\": {\"access\": \"both\", \"refresh\": \"both\", \"expires\": 1},"
                            "\"api\": {\"key\": \"plain\"}}");
    const char *parts = json_print_compact(lent.parts);
    assert_lacks(parts, "lasting");
    assert_has(parts, "{\"access\":\"a\",\"refresh\":\"kept-by-sagent\",\"expires\":9}");
    assert_has(parts, "\"refresh\":\"both\"");
    assert_has(parts, "plain");
    assert_int_equal(lent.expires_ms, 5);
}

TEST(an_expiry_is_read_from_a_web_token_and_only_where_it_can_be_renewed)
{
    static const struct {
        const char *access, *refresh;
        int64_t expires_ms;
    } rows[] = {
        {"e30.eyJleHAiOjE3MDAwMDAwMDB9.x", "r", 1700000000000},
        {"e30.eyJhIjoiPz8-Pj4_IiwiZXhwIjo3fQ.x", "r", 7000}, /* with the two digits that only a URL has */
        {"e30.eyJleHAiOjE3MDAwMDAwMDB9.x", "", 0},
        {"e30.eyJleHAi", "r", 0},
        {"opaque", "r", 0},
    };
    EACH_IN_ARRAY (row, rows) {
        const LentSignIn lent =
            lent_of("codex", strf("{\"tokens\": {\"access_token\": \"%s\", \"refresh_token\": \"%s\"}}",
                                  row->access, row->refresh));
        assert_non_null(lent.source);
        assert_int_equal(lent.expires_ms, row->expires_ms);
    }
}

TEST(a_sign_in_to_another_server_does_not_sign_the_agent_in)
{
    const LentSignIn lent = lent_of(
        "claude", "{\"mcpOAuth\": {\"a\": {\"accessToken\": \"short\", \"refreshToken\": \"lasting\"}}}");
    assert_null(lent.source);
    assert_has(json_print_compact(lent.parts), "short");
    assert_lacks(json_print_compact(lent.parts), "lasting");
}
