# For scripts/bundle: the C tests as the one program `heliograph-tests NAME`. Apart, each would hold
# a copy of the library, since they use more of it than the shared one exports.

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/*/test_*.c)
if(HELIO_HAS_CUDA)
    list(APPEND sources ${PROJECT_SOURCE_DIR}/tests/device/cuda/test_gpu_bvh.c)
endif()
set(declarations "")
set(calls "")
add_executable(heliograph-tests)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    if(name STREQUAL "test_failed_allocations") # It replaces malloc, and would for all the others.
        install(TARGETS ${name} COMPONENT tests EXCLUDE_FROM_ALL)
        continue()
    endif()

    set(object ${PROJECT_BINARY_DIR}/tests/${name}.renamed.o)
    add_custom_command(OUTPUT ${object}
        COMMAND ${CMAKE_OBJCOPY} --redefine-sym main=${name}_main $<TARGET_OBJECTS:${name}> ${object}
        DEPENDS $<TARGET_OBJECTS:${name}>)
    target_sources(heliograph-tests PRIVATE ${object})
    target_link_libraries(heliograph-tests PRIVATE $<TARGET_PROPERTY:${name},LINK_LIBRARIES>)
    string(APPEND declarations "int ${name}_main(void);\n")
    string(APPEND calls "    RUN_IF_NAMED(${name})\n")
    install(PROGRAMS ${CMAKE_CURRENT_LIST_DIR}/bundled_test.sh TYPE BIN RENAME ${name}
            COMPONENT tests EXCLUDE_FROM_ALL)
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/bundled_tests.c.in tests/bundled_tests.c @ONLY)
target_sources(heliograph-tests PRIVATE ${PROJECT_BINARY_DIR}/tests/bundled_tests.c)
set_target_properties(heliograph-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
install(TARGETS heliograph-tests COMPONENT tests EXCLUDE_FROM_ALL)
