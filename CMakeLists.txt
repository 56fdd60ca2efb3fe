cmake_minimum_required(VERSION 3.25)
project(Heliograph VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Physically based path tracer for NVIDIA GPUs and CPUs")

option(HELIO_CUDA "Build the CUDA device when nvcc is found" ON)
option(HELIO_TESTS "Build the tests and benchmarks" ON)
option(HELIO_WERROR "Treat compiler warnings as errors" ON)
set(HELIO_SANITIZE OFF CACHE STRING
    "ON for AddressSanitizer and UndefinedBehaviorSanitizer, or thread for ThreadSanitizer")
set_property(CACHE HELIO_SANITIZE PROPERTY STRINGS OFF ON thread)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Flags.cmake)
include(cmake/Cuda.cmake)
include(cmake/Embedding.cmake)
include(cmake/EntryPoints.cmake)
include(cmake/Programs.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(GIF 5.1 REQUIRED)
block()
    # Debian's Imath notes at length that its Python binding, which is not used here, is absent.
    set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
    find_package(OpenEXR 3 REQUIRED)
endblock()
find_package(meshoptimizer REQUIRED)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_path(STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
# These two are used as headers alone, so nothing is linked for them.
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
include_directories(SYSTEM ${UTHASH_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)

# Where scripts/get-oidn puts Open Image Denoise, which is loaded at run time.
list(APPEND CMAKE_BUILD_RPATH ${PROJECT_SOURCE_DIR}/build/oidn/lib)

add_subdirectory(src)
add_subdirectory(apps/common)
add_subdirectory(apps/batch)
add_subdirectory(apps/cli)
add_subdirectory(apps/viewer)
add_subdirectory(apps/mpi)
add_subdirectory(python)
add_subdirectory(packaging)

if(HELIO_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()
if(HELIO_BUNDLED_TESTS) # Set by scripts/bundle.
    include(packaging/BundledTests.cmake)
endif()
