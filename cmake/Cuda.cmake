# Turns CUDA on when it is wanted and nvcc is there, and says so in HELIO_HAS_CUDA.

set(HELIO_HAS_CUDA OFF)
if(HELIO_CUDA)
    find_package(CUDAToolkit 12.4 QUIET)
endif()
if(NOT HELIO_CUDA OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    message(STATUS "Building without CUDA, which needs nvcc 12.4 or later and HELIO_CUDA=ON")
    return()
endif()

# Machine code for each family from Turing on, and PTX for later ones.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120)
    else()
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    endif()
endif()
# Like 90-real;75-virtual, in 60% of the time: the machine code is made from that PTX, so nvcc's
# front end runs once. It is for CI, and its speed on a GPU has not been measured.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "90-from-75")
    set(CMAKE_CUDA_ARCHITECTURES OFF)
    set(targets --generate-code=arch=compute_75,code=[sm_90,compute_75])
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${targets}>")
endif()
if(NOT DEFINED CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CUDA)
set(HELIO_HAS_CUDA ON)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

# Quick division and roots are repeatable; fusing at the compiler's whim would not be.
set(cuda_flags --fmad=false --prec-div=false --prec-sqrt=false --ftz=true)
if(HELIO_WERROR)
    list(APPEND cuda_flags -Werror=all-warnings)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
