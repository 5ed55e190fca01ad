#include "guest.h"
#include "sagent/base/path.h"
#include "sagent/sys/report.h"

static const struct {
    const char *name;
    GuestCommand *run;
} commands[] = {
    {"start", guest_start},
    {"enter", guest_enter},
    {"display", guest_display},
    {"pbcopy", guest_clipboard},
    {"pbpaste", guest_clipboard},
    {"xclip", guest_clipboard},
    {"xsel", guest_clipboard},
    {"wl-copy", guest_clipboard},
    {"wl-paste", guest_clipboard},
    {"nested-check", guest_nested_check},
    {"link", guest_link},
    {"channel", guest_channel},
    {"listening", guest_listening},
    {"forward", guest_forward},
    {"add-host", guest_add_host},
    {"attach", guest_attach},
    {"detach", guest_detach},
    {"hold-terminal", guest_hold_terminal},
    {"ask-toolchain", guest_ask_toolchain},
    {"sign-in", guest_sign_in},
    {"hook", guest_hook},
    {"activity", guest_activity},
    {"hold", guest_hold},
    {"environment", guest_environment},
    {"xdg-open", guest_open_link},
    {"notify-send", guest_notify_send},
    {"terminal-notifier", guest_terminal_notifier},
    {"osascript", guest_osascript},
};

/* The command is the name that the program was called by, or else its first argument. The agent's name
 * starts the agent. */
int main(int argc, char **argv)
{
    const char *const *args = (const char *const *)argv;
    const int refusal = argc > 0 ? hooks_start_agent(args) : -1;
    if (refusal >= 0)
        return refusal;
    if (argc > 1 && str_eq(path_name(args[0]), "sagent-guest"))
        args++;
    if (argc > 0 && !str_eq(path_name(argv[0]), "sagent-guest"))
        report_set_name(path_name(argv[0]));
    EACH_IN_ARRAY (command, commands)
        if (argc > 0 && str_eq(command->name, path_name(args[0])))
            return command->run(args + 1);
    report_notice("sagent-guest is started by sagent, not by hand");
    return EXIT_USAGE;
}
