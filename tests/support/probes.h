#pragma once

#include "support/devices.h"
#include "support/probe_kernel.h"

/* Probes with seeded random bits. Free them with free(). */
Probe *random_probes(size_t count, uint64_t seed);

/* Runs them on the device that the scene is loaded on. */
void run_probes(const Loaded *loaded, ProbeSetting setting, Probe *probes, size_t count);
void run_probes_on_gpu(Device *device, ProbeSetting setting, Probe *probes, size_t count);
