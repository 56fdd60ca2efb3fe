/* Running tests on whichever devices exist. */
#pragma once

#include "device/device.h"
#include "support/check.h"

/* Runs the tests once on the CPU and once on the GPU. With no GPU, those of its run are skipped, or
 * fail if HELIO_REQUIRE_GPU=1 is in the environment. */
#define run_on_each_device(tests) run_tests_on_each_device(tests, COUNT_OF(tests))
int run_tests_on_each_device(const struct CMUnitTest *tests, size_t count);

/* The device of this run. */
HelioDeviceKind test_device(void);

/* Skips the test unless this run is the GPU's. */
void require_gpu(void);

/* A scene compiled and loaded, for tests that talk to a device directly. */
typedef struct Loaded {
    ThreadPool *pool;
    Device *device;
    CompiledScene compiled;
} Loaded;

/* A `copy_budget` of 0 makes every repeated mesh an instance. */
Loaded load_on_device(const Scene *scene, const HelioRenderOptions *options, uint64_t copy_budget);
void loaded_free(Loaded *loaded);
