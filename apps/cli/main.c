/* The heliograph command. */
#include "program.h"
#include "stopping.h"

#include <signal.h>

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then an error like a full disk. */
    const ExitCode code = program_run(argc, argv, NULL);
    stopping_pass_on();
    return (int)code;
}
