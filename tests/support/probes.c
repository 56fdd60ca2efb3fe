#include "support/probes.h"

#include "support/props.h"

#define PROBES_PER_TASK 4096

typedef struct ProbePass {
    const KernelScene *scene;
    ProbeSetting setting;
    Probe *probes;
} ProbePass;

Probe *random_probes(size_t count, uint64_t seed)
{
    Probe *probes = calloc(count, sizeof *probes);
    CHECK(probes);
    Random random = {seed};
    for (size_t i = 0; i < 3 * count; i++)
        probes[i / 3].bits[i % 3] = random_bits(&random);
    return probes;
}

static void probe_task(void *context, size_t index)
{
    const ProbePass *pass = context;
    probe_run(pass->scene, &pass->setting, &pass->probes[index]);
}

void run_probes(const Loaded *loaded, ProbeSetting setting, Probe *probes, size_t count)
{
#ifdef HELIO_HAS_CUDA
    if (test_device() == HELIO_DEVICE_CUDA) {
        run_probes_on_gpu(loaded->device, setting, probes, count);
        return;
    }
#endif
    ProbePass pass = {&loaded->compiled.kernel, setting, probes};
    pool_for_small(loaded->pool, count, PROBES_PER_TASK, probe_task, &pass);
}
