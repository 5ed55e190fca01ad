/* The advice on resuming that Gemini CLI and OpenCode print, as their descriptions have it found. */
#include "unit.h"

#include "../../src/guest/terminal/advice.c"
#include "sagent/agents/agents.h"

#define UUID "0f8b2c1e-7a55-4f0e-9d3c-5b1a6e2f4c77"
#define SESSION "ses_4a1f09c2effeQx7TbM0aLrWk2d"

static AdviceFilter filter_of(const char *agent)
{
    Handover *handover = handover_from(NULL);
    vec_extend(&handover->advice_leads, agent_named(agent)->resume_leads);
    return advice_filter_for(handover);
}

/* With `slowly`, there is a pause after each piece. */
static const char *shown_of(AdviceFilter *filter, const char *text, size_t piece, bool slowly)
{
    Buf all = {0};
    for (size_t at = 0, len = strlen(text); at < len; at += piece) {
        const Buf shown = advice_filter(filter, text + at, len - at < piece ? len - at : piece);
        const Buf late = slowly || at + piece >= len ? advice_release(filter) : (Buf){0};
        buf_printf(&all, "%s%s", buf_text(&shown), buf_text(&late));
    }
    return buf_text(&all);
}

/* What is between < and > should become spaces. */
static const char *with_blanks(const char *marked)
{
    Buf text = {0};
    for (bool blank = false; *marked; marked++) {
        if (strchr("<>", *marked))
            blank = *marked == '<';
        else
            buf_add(&text, blank ? " " : marked, 1);
    }
    return buf_text(&text);
}

TEST(advice_becomes_spaces_and_gives_the_id_wherever_the_output_is_cut)
{
    static const struct {
        const char *agent, *marked, *id;
    } rows[] = {
        {"gemini", "│  \033[38;5;7m<To resume this session: gemini --resume " UUID ">\033[39m  │\r\n", UUID},
        {"gemini", "To │ <To resume this session: gemini>  │\r\n│ <--resume> \033[0m│\r\n│ <" UUID "> │", UUID},
        {"gemini", "To resume work in this worktree: cd /a <&& gemini --resume " UUID ">\r\n", UUID},
        {"opencode", "  \0338<Continue>  \033[0m\033[1m<opencode -s " SESSION ">\033[0m\r\n", SESSION},
        {"opencode", "<Continue>\033[3;20H<opencode --mini -s ses_4a1f>\033[1m<09c2effeQx7TbM0aLrWk2d>\n",
         SESSION},
        {"gemini", "To resume this session: gemini --resume latest, or run gemini --resume " UUID "\n", ""},
        {"gemini", "a && gemini --resume " UUID UUID "\n", ""},
        {"opencode", "Continue with opencode -s " SESSION "\nContinue open", ""},
    };
    EACH_IN_ARRAY (row, rows) {
        const char *text = str_replace(str_replace(row->marked, "<", ""), ">", "");
        for (size_t piece = 1; piece <= strlen(text); piece++) {
            AdviceFilter filter = filter_of(row->agent);
            assert_text(shown_of(&filter, text, piece, false), with_blanks(row->marked));
            assert_text(filter.conversation.data, row->id);
        }
    }
}

TEST(advice_that_comes_slowly_still_gives_the_id)
{
    AdviceFilter filter = filter_of("opencode");
    assert_text(shown_of(&filter, "Continue opencode -s " SESSION "\n", 30, true),
                with_blanks("Continue opencode -s ses_4a1f0<9c2effeQx7TbM0aLrWk2d>\n"));
    assert_text(filter.conversation.data, SESSION);
}
