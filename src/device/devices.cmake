# The devices. Their hot code is compiled several times: for each CPU instruction set, and for each
# tier of GPU kernels.

target_sources(helio PRIVATE device/device.c device/film.c device/cpu/cpu_device.c)

function(add_cpu_kernels name)
    add_library(cpu_kernels_${name} OBJECT device/cpu/kernels.c)
    target_include_directories(cpu_kernels_${name} PRIVATE .)
    target_compile_definitions(cpu_kernels_${name} PRIVATE CPU_KERNELS=cpu_kernels_${name})
    # Packing three-float vectors into SIMD registers costs more in shuffles than it saves.
    target_compile_options(cpu_kernels_${name} PRIVATE -fno-tree-vectorize ${ARGN})
    target_sources(helio PRIVATE $<TARGET_OBJECTS:cpu_kernels_${name}>)
endfunction()

add_cpu_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mbmi -mbmi2)
    add_cpu_kernels(avx2 ${avx2})
    add_cpu_kernels(avx512 ${avx2} -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=256)
endif()

if(NOT HELIO_HAS_CUDA)
    target_sources(helio PRIVATE device/no_cuda.c)
    return()
endif()

target_sources(helio PRIVATE device/cuda/atlas.c device/cuda/cuda_device.c device/cuda/discovery.c
                             device/cuda/runtime.c device/cuda/schedule.c device/cuda/utilities.cu)
target_link_libraries(helio PRIVATE CUDA::cudart_static)

# The register counts are the fastest measured on an H100; 64 lets a block have 1024 threads.
function(add_gpu_tier name features megakernel_registers trace_registers shade_registers)
    add_library(gpu_tier_${name} OBJECT device/cuda/tier.cu)
    target_include_directories(gpu_tier_${name} PRIVATE .)
    target_compile_definitions(gpu_tier_${name} PRIVATE
        TIER=gpu_tier_${name} KERNEL_FEATURES=${features}
        MEGAKERNEL_REGISTERS=${megakernel_registers} TRACE_REGISTERS=${trace_registers}
        SHADE_REGISTERS=${shade_registers})
    target_sources(helio PRIVATE $<TARGET_OBJECTS:gpu_tier_${name}>)
endfunction()

add_gpu_tier(plain 0 72 64 64)
add_gpu_tier(diffuse FEATURES_DIFFUSE 72 64 80)
add_gpu_tier(surface FEATURES_SURFACE 128 64 128)
add_gpu_tier(full FEATURES_ALL 128 96 128)
add_gpu_tier(large_block FEATURES_ALL 64 64 64)
