#include "pace.h"

#include <math.h>

/* The time that a preview aims for, unless that would make it smaller than READABLE_PIXELS. */
#define SMOOTH_SECONDS 0.025
#define READABLE_PIXELS (320.0 * 180.0)

/* The longest time for a preview. A camera move waits for the frame in progress and then for its
 * own, so 2 x LEAST_CHANGE x this must stay under 0.1 s. */
#define LONGEST_SECONDS 0.032

/* The longest time that a preview may take to reach the page. */
#define LINK_SECONDS 0.05

#define FEWEST_PIXELS (96.0 * 54.0)
#define MOST_SAMPLES 4.0

/* Resizing blurs the temporal history, so the pixel count changes only by this factor or more. */
#define LEAST_CHANGE 1.3

void pace_shrink(HelioRenderOptions *options, double pixels)
{
    const double scale = sqrt(pixels / ((double)options->width * options->height));
    if (scale < 1.0) {
        options->width = (uint32_t)fmax(round(scale * options->width), 1.0);
        options->height = (uint32_t)fmax(round(scale * options->height), 1.0);
    }
}

void pace_fit(Pace *pace, double link_pixel_seconds, HelioRenderOptions *options)
{
    const double full = (double)options->width * options->height;
    const double deliverable = link_pixel_seconds > 0.0 ? LINK_SECONDS / link_pixel_seconds : full;
    const double smooth_paths = pace->paths_a_second * SMOOTH_SECONDS;
    const double renderable =
        fmax(smooth_paths, fmin(pace->paths_a_second * LONGEST_SECONDS, READABLE_PIXELS));
    const double wanted = fmin(fmax(fmin(renderable, deliverable), FEWEST_PIXELS), full);
    if (wanted == full || wanted > LEAST_CHANGE * pace->pixels ||
        wanted < pace->pixels / LEAST_CHANGE)
        pace->pixels = wanted;
    pace_shrink(options, pace->pixels);
    /* Half of any spare time goes on more samples. The rest keeps the size stable. */
    const double affordable = floor(0.5 * smooth_paths / pace->pixels);
    options->samples = (uint32_t)fmin(fmax(affordable, 1.0), MOST_SAMPLES);
}

void pace_record(Pace *pace, const HelioRenderOptions *options, double seconds)
{
    const double paths = (double)options->width * options->height * options->samples;
    const double rate = paths / fmax(seconds, 1e-6);
    /* The geometric mean steadies the size against one odd frame. */
    pace->paths_a_second = pace->paths_a_second > 0.0 ? sqrt(pace->paths_a_second * rate) : rate;
}
