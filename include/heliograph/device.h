/* The CPU and the GPUs. */
#ifndef HELIOGRAPH_DEVICE_H
#define HELIOGRAPH_DEVICE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HelioDeviceKind {
    HELIO_DEVICE_AUTO, /* The first GPU that works, or else the CPU. */
    HELIO_DEVICE_CPU,
    HELIO_DEVICE_CUDA,
} HelioDeviceKind;

typedef enum HelioInstructionSet {
    HELIO_ISA_AUTO, /* The widest that this CPU runs. All give the same bits. */
    HELIO_ISA_PORTABLE,
    HELIO_ISA_AVX2,
    HELIO_ISA_AVX512,
} HelioInstructionSet;

typedef struct HelioDeviceInfo {
    char id[16];           /* "cpu" or "cuda:N". */
    char description[320]; /* Such as "16 threads, AVX-512" or "NVIDIA H100 80GB HBM3". */
    uint64_t memory_bytes; /* For the CPU, no more than its control group allows. */
} HelioDeviceInfo;

/* The cores that this process may use, by its affinity mask and its control group's quota. */
HELIO_API uint32_t helio_available_cores(void);

/* The number of CUDA devices. When it is 0, `why_none` says why. */
HELIO_API uint32_t helio_cuda_device_count(HelioError *why_none);

/* Describes the CPU, or CUDA device `index`. */
HELIO_API bool helio_device_info(HelioDeviceKind kind, uint32_t index, HelioDeviceInfo *out,
                                 HelioError *error);

typedef struct HelioDeviceOptions {
    HelioDeviceKind kind;
    uint32_t index;        /* Which CUDA device. */
    uint32_t thread_count; /* 0 uses every core that the process may. Never changes the image. */
    HelioInstructionSet instruction_set;
    uint32_t block[2]; /* CUDA block, rounded up to whole warps. Zeroes take the tuned size. */
    bool unified_film; /* Keep the film in CUDA unified memory. */
} HelioDeviceOptions;

#ifdef __cplusplus
}
#endif

#endif
