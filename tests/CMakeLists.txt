# Each FOLDER/test_NAME.c is one cmocka program; support/ is linked into all of them.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC
    helio PkgConfig::CMOCKA PkgConfig::JANSSON PNG::PNG JPEG::JPEG TIFF::TIFF
    PkgConfig::WEBP PkgConfig::DRACO meshoptimizer::meshoptimizer m)

if(HELIO_HAS_CUDA)
    target_sources(test_support PRIVATE support/cuda/gpu_probes.c support/cuda/probe_kernel.cu)
    target_compile_definitions(test_support PRIVATE HELIO_HAS_CUDA)
    target_link_libraries(test_support PRIVATE CUDA::cudart_static)
endif()

file(GLOB test_sources CONFIGURE_DEPENDS */test_*.c)
if(HELIO_HAS_CUDA) # This one calls the GPU's own functions.
    list(APPEND test_sources device/cuda/test_gpu_bvh.c)
endif()
foreach(source ${test_sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

if(HELIO_HAS_CUDA)
    target_link_libraries(test_gpu_bvh PRIVATE CUDA::cudart_static)
endif()

# Each FOLDER/test_NAME.py is one unittest module, which finds the program in $HELIOGRAPH.

set(HELIO_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has jsonschema and matplotlib")

file(GLOB python_tests CONFIGURE_DEPENDS */test_*.py)
foreach(source ${python_tests})
    cmake_path(GET source STEM name)
    cmake_path(GET source PARENT_PATH folder)
    add_test(NAME ${name}.py COMMAND ${HELIO_PYTHON} -B -m unittest --verbose ${name}
             WORKING_DIRECTORY ${folder})
    set_tests_properties(${name}.py PROPERTIES
        ENVIRONMENT HELIOGRAPH=${PROJECT_BINARY_DIR}/heliograph)
endforeach()

add_executable(scene_diagnostics import/scene_diagnostics.c) # For test_scene_schema.py.
target_link_libraries(scene_diagnostics PRIVATE helio m)

add_subdirectory(device/fake_cuda)
# These fill the GPU's memory, or measure all of it.
set_tests_properties(test_shared_card test_memory PROPERTIES RUN_SERIAL ON)

# This takes long on one core, so it starts first, while others can still use the rest.
set_tests_properties(test_python_install.py PROPERTIES COST 100)

# The fuzz targets are one program, which scripts/fuzz builds with clang. Any other build only
# lists its sources, for the linter.

if(NOT TARGET heliograph-view_objects)
    return()
endif()

set(HELIO_FUZZ_FLAGS "" CACHE STRING "How to compile the parsers for the fuzzer")

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
add_executable(fuzz EXCLUDE_FROM_ALL ${fuzz_sources}
               "$<FILTER:$<TARGET_OBJECTS:heliograph-view_objects>,EXCLUDE,/main[.]c>")
target_include_directories(fuzz PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/apps
                           ${PROJECT_SOURCE_DIR}/apps/viewer)
pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip) # It writes the 3MF target's inputs.
target_link_libraries(fuzz PRIVATE helio_batch helio PkgConfig::MICROHTTPD PkgConfig::MINIZIP
                      importer_parsers)
target_compile_options(fuzz PRIVATE -Wno-missing-field-initializers)

if(HELIO_FUZZ_FLAGS)
    # The renderer's core parses nothing, and instrumenting it would take most of the build's time.
    file(GLOB_RECURSE parsers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
         ${PROJECT_SOURCE_DIR}/src/* ${PROJECT_SOURCE_DIR}/apps/*.c)
    list(FILTER parsers EXCLUDE REGEX "^src/(bvh|compile|denoise|device)/")
    list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
    set_property(SOURCE ${parsers} TARGET_DIRECTORY helio helio_common helio_batch
                 heliograph-view_objects APPEND PROPERTY COMPILE_OPTIONS ${HELIO_FUZZ_FLAGS})
    target_compile_options(fuzz PRIVATE ${HELIO_FUZZ_FLAGS} -fno-sanitize=fuzzer-no-link)
    target_link_options(fuzz PRIVATE ${HELIO_FUZZ_FLAGS} -fsanitize=fuzzer)
endif()
