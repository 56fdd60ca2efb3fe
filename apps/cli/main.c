/* The heliograph command. */
#include "program.h"
#include "stopping.h"

int main(int argc, char **argv)
{
    const ExitCode code = program_run(argc, argv, NULL);
    stopping_pass_on();
    return (int)code;
}
