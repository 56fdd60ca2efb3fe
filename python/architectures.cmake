# The GPUs that pip compiles for, chosen as scripts/build does: the release list takes minutes.

if(NOT "$ENV{HELIO_CUDA_ARCHITECTURES}" STREQUAL "")
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{HELIO_CUDA_ARCHITECTURES}")
elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT HELIO_RELEASE_GPUS) # Set by scripts/package.
    execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
    if(gpus MATCHES "^GPU")
        set(CMAKE_CUDA_ARCHITECTURES native)
    else()
        set(CMAKE_CUDA_ARCHITECTURES 90-real 75-virtual)
    endif()
endif()
