/* Sizes and the other amounts: what is accepted is positive, and means the same in its usual spelling. */
#include "fuzz.h"

void fuzz(const Buf *input)
{
    static const SettingId amounts[] = {SET_MEMORY_LIMIT, SET_CPU_LIMIT, SET_PIDS_LIMIT, SET_ENGINE_TIMEOUT};
    EACH_IN_ARRAY (id, amounts) {
        Value value = {0}, again = {0};
        Error err = {0};
        if (!setting_apply(*id, input->data, &value, &err)) {
            EXPECT(is_clear(&err));
            continue;
        }
        EXPECT(value.number > 0);
        EXPECT(setting_apply(*id, value.text, &again, NULL) && again.number == value.number);
    }
}
