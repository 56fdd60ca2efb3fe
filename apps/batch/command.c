/* heliograph batch */
#include "supervisor.h"

#include <math.h>

ExitCode run_batch(const Request *request)
{
    Plan plan;
    ExitCode code = plan_make(request, &plan);
    /* A batch has no camera whose lens could be kept, so without --aperture it has a pinhole. */
    plan.options.camera.aperture = fmax(plan.options.camera.aperture, 0.0);
    if (code == EXIT_OK)
        code = supervise(&plan);
    plan_free(&plan);
    return code;
}
