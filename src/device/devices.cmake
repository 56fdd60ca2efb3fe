# The devices. Their hot code is compiled several times: for each CPU instruction set, and for each
# tier of GPU kernels.

target_sources(helio_objects PRIVATE
    device/device.c device/worlds.c device/cpu/beam.c device/cpu/cpu_device.c device/cpu/pixels.c)

set(small_cpu_tiers lit lamps glass shapes)

function(add_cpu_code name source definitions)
    add_library(${name} OBJECT device/cpu/${source})
    target_include_directories(${name} PRIVATE .)
    target_compile_definitions(${name} PRIVATE ${definitions})
    # Packing three-float vectors into SIMD registers costs more in shuffles than it saves.
    target_compile_options(${name} PRIVATE -fno-tree-vectorize ${ARGN})
    add_objects(${name})
endfunction()

# Lockstep shading is built only with compilers that vectorize it. Otherwise it would be slower.
function(add_lockstep name)
    if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
        return()
    endif()
    # These go with lockstep.c's own pragmas. The parameter lifts every invariant out of a loop.
    add_cpu_code(cpu_lockstep_${name} lockstep.c
                 "KERNEL_IS_VECTORIZED;KERNEL_FEATURES=FEATURES_LOCKSTEP" ${ARGN} -ftree-vectorize
                 -fno-tree-slp-vectorize -fopenmp-simd -fno-trapping-math --param=lim-expensive=0)
    list(TRANSFORM small_cpu_tiers PREPEND cpu_kernels_${name}_ OUTPUT_VARIABLE small_tiers)
    foreach(target cpu_lockstep_${name} cpu_kernels_${name} ${small_tiers})
        target_compile_definitions(${target} PRIVATE LOCKSTEP_STAGES=lockstep_${name})
    endforeach()
endfunction()

function(add_simd_code name)
    add_cpu_code(cpu_kernels_${name} kernels.c CPU_KERNELS=cpu_kernels_${name} ${ARGN})
    add_cpu_code(cpu_kernels_${name}_pixels pixel_kernels.c CPU_PIXEL_KERNEL=cpu_pixel_kernel_${name} ${ARGN})
    add_cpu_code(cpu_convolution_${name} convolution.c CPU_CONVOLVE_STRIP=cpu_convolve_strip_${name} ${ARGN})
    # In the rest, gcc cannot see that a Lambert surface's other lobes are never read.
    set(flags ${ARGN} $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    foreach(tier ${small_cpu_tiers})
        string(TOUPPER FEATURES_${tier} features)
        add_cpu_code(cpu_kernels_${name}_${tier} kernels.c
                     "CPU_KERNELS=cpu_kernels_${name}_${tier};KERNEL_FEATURES=${features}" ${flags})
    endforeach()
    add_lockstep(${name} ${flags})
endfunction()

add_cpu_code(cpu_kernels_portable kernels.c CPU_KERNELS=cpu_kernels_portable)
add_cpu_code(cpu_kernels_portable_pixels pixel_kernels.c CPU_PIXEL_KERNEL=cpu_pixel_kernel_portable)
add_cpu_code(cpu_convolution_portable convolution.c CPU_CONVOLVE_STRIP=cpu_convolve_strip_portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mbmi -mbmi2)
    add_simd_code(avx2 ${avx2})
    add_simd_code(avx512 ${avx2} -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=256)
endif()

if(NOT HELIO_HAS_CUDA)
    target_sources(helio_objects PRIVATE device/no_cuda.c)
    return()
endif()

file(GLOB cuda_host_sources CONFIGURE_DEPENDS device/cuda/*.c)
target_sources(helio_objects PRIVATE ${cuda_host_sources} device/cuda/utilities.cu
               device/cuda/bvh_kernels.cu device/cuda/bvh_sort.cu device/cuda/skinning_kernels.cu
               device/cuda/convolution_kernels.cu)
target_link_libraries(helio_objects PUBLIC CUDA::cudart_static)

# The register counts are the fastest measured on an H100. Megakernels and the training of
# the radiance cache are slow to compile and seldom run, so several tiers leave them to a larger one.
function(add_gpu_tier name features megakernel_registers trace_registers shade_registers)
    add_library(gpu_tier_${name} OBJECT device/cuda/tier.cu)
    target_include_directories(gpu_tier_${name} PRIVATE .)
    target_compile_definitions(gpu_tier_${name} PRIVATE
        TIER=gpu_tier_${name} KERNEL_FEATURES=${features}
        MEGAKERNEL_REGISTERS=${megakernel_registers} TRACE_REGISTERS=${trace_registers}
        SHADE_REGISTERS=${shade_registers} ${ARGN})
    add_objects(gpu_tier_${name})
endfunction()

add_gpu_tier(plain 0 72 64 64)
add_gpu_tier(culling FEATURE_CULLING 72 64 64)
add_gpu_tier(diffuse FEATURES_DIFFUSE 80 64 80)
add_gpu_tier(surface FEATURES_SURFACE 128 72 128)
add_gpu_tier(lit FEATURES_LIT 128 72 128)
add_gpu_tier(lamps FEATURES_LAMPS 128 72 128)
add_gpu_tier(glass FEATURES_GLASS 0 80 128)
add_gpu_tier(layered FEATURES_LAYERED 0 80 168)
add_gpu_tier(shapes FEATURES_SHAPES 128 96 128)
add_gpu_tier(glass_shapes FEATURES_GLASS_SHAPES 0 96 128)
add_gpu_tier(unlayered FEATURES_UNLAYERED 0 96 128)
add_gpu_tier(shadow_catcher FEATURES_SHADOW_CATCHER 0 80 128)
add_gpu_tier(no_capsules FEATURES_NO_CAPSULES 0 96 168)
add_gpu_tier(full FEATURES_ALL 168 96 168)

# For films whose views show different worlds.
add_gpu_tier(worlds_lit FEATURES_LIT 0 72 128 TIER_HAS_WORLDS=1)
add_gpu_tier(worlds_instances FEATURES_INSTANCES 128 72 128 TIER_HAS_WORLDS=1)
add_gpu_tier(worlds_shapes FEATURES_PRINCIPLED_SHAPES 0 96 128 TIER_HAS_WORLDS=1)
add_gpu_tier(worlds_full FEATURES_ALL 0 96 168 TIER_HAS_WORLDS=1)

# Left alone, the first would take 128 registers. With 72 more threads fit, and it is faster.
function(add_gpu_passes name features registers)
    add_library(gpu_passes_${name} OBJECT device/cuda/pass_kernel.cu)
    target_include_directories(gpu_passes_${name} PRIVATE .)
    target_compile_definitions(gpu_passes_${name} PRIVATE
        PASS_KERNEL=gpu_passes_${name} PASS_REGISTERS=${registers} KERNEL_FEATURES=${features})
    add_objects(gpu_passes_${name})
endfunction()

add_gpu_passes(surface FEATURES_LIT 72)
add_gpu_passes(instances FEATURES_SHAPES 168)
