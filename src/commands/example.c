/* sagent.conf.example, from the settings table. */
#include "common.h"

int config_example(const Invocation *call)
{
    (void)call;
    puts(
        "# sagent's settings. Copy what you need to the file that `sagent config path` names.\n"
        "# Each shows its default or, where the default is empty, an example.\n"
        "# Lines under an agent's section, such as [sclaude], or under [project PATH] apply to those runs alone.");
    EACH_IN_ARRAY (setting, settings_table) {
        const bool lists_choices = setting->choices && *setting->fallback;
        printf("\n# %s%s\n#%s = %s\n", setting->help,
               lists_choices ? strf(" (%s)", strings_join(setting->choices, ", ")) : "", setting->name,
               *setting->fallback ? setting->fallback : setting->example);
    }
    return 0;
}
