# The devices. Their hot code is compiled several times: for each CPU instruction set, and for each
# tier of GPU kernels.

target_sources(helio PRIVATE device/device.c device/film.c device/cpu/cpu_device.c)

function(add_cpu_kernels name)
    add_library(cpu_kernels_${name} OBJECT device/cpu/kernels.c)
    target_include_directories(cpu_kernels_${name} PRIVATE .)
    target_compile_definitions(cpu_kernels_${name} PRIVATE CPU_KERNELS=cpu_kernels_${name})
    target_compile_options(cpu_kernels_${name} PRIVATE ${ARGN})
    target_sources(helio PRIVATE $<TARGET_OBJECTS:cpu_kernels_${name}>)
endfunction()

add_cpu_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mbmi -mbmi2)
    add_cpu_kernels(avx2 ${avx2})
    add_cpu_kernels(avx512 ${avx2} -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=256)
endif()

target_sources(helio PRIVATE device/no_cuda.c)
