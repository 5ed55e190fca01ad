/* An allowlist entry: it keeps its meaning when written back, and adds no word to the gate's configuration. */
#include <string.h>

#include "fuzz.h"
#include "sagent/network/network.h"

static size_t words_for(const NetRule *rule)
{
    Policy policy = {0};
    PUSH(&policy.rules, *rule);
    return str_split(json_string(gate_rule_files(&policy), "names", ""), " \t\r\n").len;
}

void fuzz(const Buf *input)
{
    NetRule rule, again;
    Error err = {0};
    if (!netrule_parse(input->data, &rule, &err)) {
        EXPECT(is_clear(&err));
        return;
    }
    EXPECT(netrule_parse(netrule_text(&rule), &again, NULL));
    EXPECT(again.kind == rule.kind && again.port == rule.port && str_eq(again.host, rule.host));
    if (rule.kind == RULE_PRESET)
        return;
    EXPECT(str_only(rule.host, LETTERS DIGITS "-_.:/"));
    EXPECT(words_for(&rule) == words_for(&(NetRule){rule.kind, "plain", .port = rule.port}));
    EXPECT(netrule_covers(&rule, &rule, rule.port ? rule.port : 443));
    if (rule.kind == RULE_SUBDOMAINS)
        EXPECT(!netrule_covers(&rule, &(NetRule){RULE_NAME, strf("bad%s", rule.host + 1)}, 443));
}
