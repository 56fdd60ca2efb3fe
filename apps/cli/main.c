/* The heliograph command. */
#include "commands.h"
#include "program.h"
#include "runners.h"
#include "stopping.h"

#include <signal.h>

static ExitCode run(const Request *request)
{
    static const struct {
        const Command *command;
        Runner run;
    } runners[] = {
        {&render_command, run_render},     {&batch_command, run_batch},
        {&info_command, run_info},         {&compare_command, run_compare},
        {&generate_command, run_generate}, {&devices_command, run_devices},
    };
    for (size_t i = 0; i < sizeof runners / sizeof *runners; i++)
        if (runners[i].command == request->command)
            return runners[i].run(request);
    /* The viewer is a program of its own, so that rendering needs no HTTP library. */
    return program_hand_over("heliograph-view", request,
                             "install libmicrohttpd-dev, and build again");
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then an error like a full disk. */
    const ExitCode code = program_run(argc, argv, run);
    stopping_pass_on();
    return (int)code;
}
