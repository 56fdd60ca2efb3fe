# The host's side of src/device/cuda, linked with a stand-in for CUDA. It needs only CUDA's headers.

find_path(HELIO_CUDA_HEADERS cuda_runtime_api.h
          HINTS ${CUDAToolkit_INCLUDE_DIRS} /usr/local/cuda/include)
if(NOT HELIO_CUDA_HEADERS)
    add_test(NAME test_gpu_host COMMAND ${CMAKE_COMMAND} -E echo "skipped: CUDA's headers are absent")
    set_tests_properties(test_gpu_host PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
endif()

# It bears the driver's name, so that the library finds it loaded when it asks for the driver.
add_library(fake_cuda SHARED driver.c oidn.c runtime.c)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default)
target_include_directories(fake_cuda PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(fake_cuda SYSTEM PUBLIC ${HELIO_CUDA_HEADERS})

# These come first in each link, so the static library's own GPU code and the real runtime stay out.
file(GLOB host_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/device/cuda/*.c)
add_library(gpu_host OBJECT ${host_sources})
target_link_libraries(gpu_host PUBLIC fake_cuda PRIVATE helio_unguarded)

foreach(test test_gpu_host test_gpu_tensors)
    add_executable(${test} ${test}.c)
    target_include_directories(${test} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${test} PRIVATE gpu_host fake_cuda helio PkgConfig::CMOCKA)
    add_test(NAME ${test} COMMAND ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_executable(test_atlas test_atlas.c)
target_include_directories(test_atlas PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_atlas PRIVATE gpu_host fake_cuda helio PkgConfig::CMOCKA)
add_test(NAME test_atlas COMMAND test_atlas)

add_executable(test_gpu_worlds test_gpu_worlds.c)
target_link_libraries(test_gpu_worlds PRIVATE gpu_host fake_cuda test_support)
add_test(NAME test_gpu_worlds COMMAND test_gpu_worlds WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_executable(heliograph-fake-cuda)
target_link_libraries(heliograph-fake-cuda PRIVATE gpu_host fake_cuda heliograph_objects)
add_test(NAME test_gpu_program.py COMMAND ${HELIO_PYTHON} -B -m unittest --verbose test_gpu_program
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(test_gpu_program.py PROPERTIES
    ENVIRONMENT HELIOGRAPH=$<TARGET_FILE:heliograph-fake-cuda>)
