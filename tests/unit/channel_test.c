/* The rules of a channel that no well-behaved sandbox would show. */
#include "unit.h"

#include "../../src/launch/forwards.h"

static void inspect_in_pieces(unsigned char *bytes, size_t len, size_t piece)
{
    MuxStream stream = {0};
    for (size_t at = 0; at < len; at += piece)
        ssh_agent_inspect(&stream, bytes + at, len - at < piece ? len - at : piece);
}

TEST(the_ssh_agent_only_lists_and_signs_however_a_message_is_split)
{
    static const struct {
        unsigned char type;
        bool passes;
    } rows[] = {{11, true}, {13, true}, {27, true}, {17, false}, {19, false}, {20, false}, {22, false}};
    EACH_IN_ARRAY (row, rows) {
        for (size_t piece = 1; piece <= 16; piece++) {
            unsigned char bytes[] = {0, 0, 0, 0, 0, 0, 0, 3, 13, 20, 20, 0, 0, 0, 2, row->type, 17};
            inspect_in_pieces(bytes, sizeof bytes, piece);
            assert_int_equal(bytes[15] == row->type, row->passes);
            assert_memory_equal(bytes + 8, "\15\24\24", 3);
            assert_int_equal(bytes[16], 17);
        }
    }
}

TEST(ports_clash_when_they_share_a_listener_or_lead_in_a_circle)
{
    static const struct {
        Port a, b;
        bool clash;
    } rows[] = {
        {{80, 1, PORT_PUBLISHED}, {80, 2, PORT_FOUND}, true},
        {{1, 80, PORT_PUBLISHED}, {2, 80, PORT_PUBLISHED}, false},
        {{1, 80, PORT_OF_HOST}, {2, 80, PORT_OF_HOST}, true},
        {{80, 1, PORT_OF_HOST}, {80, 2, PORT_OF_HOST}, false},
        {{80, 80, PORT_OF_HOST}, {80, 80, PORT_PUBLISHED}, true},
    };
    EACH_IN_ARRAY (row, rows)
        assert_int_equal(ports_clash(&row->a, &row->b), row->clash);
}
