/* A settings file: no byte of it is lost, and each value reads the same after it has been written. */
#include <string.h>

#include "../../src/settings/conf.h"
#include "fuzz.h"

static void check_entry(const ConfLine *line)
{
    EXPECT(line->value_start <= line->value_end && line->value_end <= line->raw.len);
    const Buf written = buf_of(strf("KEY = %s\n", conf_quote(line->value)));
    const Conf reread = conf_parse(&written);
    EXPECT(reread.lines.len == 1);
    EXPECT(reread.lines.items[0].problem.cause || str_eq(reread.lines.items[0].value, line->value));

    SettingId id = 0;
    Value value = {0};
    Error err = {0};
    EXPECT((setting_find(line->key, &id, &err) && setting_apply(id, line->value, &value, &err)) ||
           is_clear(&err));
}

void fuzz(const Buf *input)
{
    const Conf conf = conf_parse(input);
    Buf whole = buf_of(conf.has_bom ? UTF8_BOM : "");
    EACH (line, &conf.lines) {
        buf_add(&whole, line->raw.data, line->raw.len);
        if (line->problem.cause)
            EXPECT(is_clear(&line->problem));
        else if (line->kind == LINE_ENTRY)
            check_entry(line);
    }
    EXPECT(buf_equal(&whole, input));
}
