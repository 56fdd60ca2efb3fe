/* heliograph generate */
#include "report.h"
#include "runners.h"

#include <string.h>

ExitCode run_generate(const Request *request)
{
    if (strcmp(request->operands[0], "spheres") != 0) {
        report_error("cannot generate '%s'; the one kind of scene is spheres",
                     request->operands[0]);
        return EXIT_WRONG_CALL;
    }
    HelioError error;
    if (!helio_generate_spheres(request->sphere_path, request->sphere_count, request->sphere_seed,
                                &error))
        return report_failure(&error);
    return EXIT_OK;
}
