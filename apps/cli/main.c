/* The heliograph command. */
#include "program.h"

int main(int argc, char **argv)
{
    return (int)program_run(argc, argv, NULL);
}
