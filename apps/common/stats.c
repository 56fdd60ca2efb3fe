#include "stats.h"

#include "json_output.h"
#include "monotonic.h"

#include <sys/resource.h>

static double process_start;

void stats_start_clock(void)
{
    /* The process started earlier, by about the CPU time that loading its libraries took. */
    process_start = monotonic_seconds() - read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double stats_seconds(void)
{
    return monotonic_seconds() - process_start;
}

void stats_add(Stats *stats, const HelioRenderStats *render, uint32_t trial)
{
    HelioRenderStats *sum = &stats->render;
    sum->device = render->device;
    sum->samples = render->samples;
    sum->paths += render->paths;
    sum->rays += render->rays;
    sum->build_seconds += render->build_seconds;
    sum->render_seconds += render->render_seconds;
    sum->denoise_seconds += render->denoise_seconds;
    if (render->device_memory_bytes > sum->device_memory_bytes)
        sum->device_memory_bytes = render->device_memory_bytes;
    stats->trial_seconds[trial] += render->render_seconds;
}

json_t *stats_as_json(const Stats *stats)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const HelioRenderStats *render = &stats->render;
    json_t *root = json_object();
    json_object_set_new(root, "device", json_string(render->device.id));
    json_output_set_count(root, "spp", render->samples);
    json_output_set_count(root, "paths", render->paths);
    json_output_set_count(root, "rays", render->rays);
    json_object_set_new(root, "seconds",
                        json_pack("{sf sf sf sf sf sf}", "load", stats->load_seconds, "build",
                                  render->build_seconds, "render", render->render_seconds,
                                  "denoise", render->denoise_seconds, "write", stats->write_seconds,
                                  "total", stats_seconds()));
    json_output_set_count(root, "peak_memory_bytes", (uint64_t)usage.ru_maxrss * 1024);
    json_output_set_count(root, "device_memory_bytes", render->device_memory_bytes);
    if (stats->trial_count > 0) {
        json_t *trials = json_array();
        for (uint32_t i = 0; i < stats->trial_count; i++)
            json_array_append_new(trials, json_real(stats->trial_seconds[i]));
        json_object_set_new(root, "trials", trials);
    }
    return root;
}
