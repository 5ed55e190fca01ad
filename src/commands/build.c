#include "common.h"

int command_build(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    const int status = load_with_engine(call, &launch);
    if (status != 0)
        return status;
    if (!launch_describe_image(&launch, &err))
        return exit_with(EXIT_USAGE, &err);
    if (!engine_check_usable(&launch.engine, &err) || !launch_find_image(&launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    if (launch.image.present && !launch.image.outdated)
        report_notice("the image is built already");
    if (!launch_ensure_image(&launch, &err))
        return exit_with(EXIT_REFUSED, &err);
    puts(launch.image.tag);
    return 0;
}

int command_dockerfile(const Invocation *call)
{
    Launch launch;
    Error err = {0};
    if (!load(call, &launch, &err) || !launch_describe_image(&launch, &err))
        return exit_with(EXIT_USAGE, &err);
    fputs(image_whole_dockerfile(&launch.image), stdout);
    return 0;
}
