# Each program is compiled once and linked twice. The copy at the top of the build folder holds the
# whole library, and finds Open Image Denoise in the checkout. The copy under stage/ is the one to
# install: it shares the library, and finds it by a relative path.

include(GNUInstallDirs)
if(SKBUILD)
    set(HELIO_PROGRAM_FOLDER heliograph/bin)
    set(HELIO_LIBRARY_FOLDER heliograph/lib)
else()
    set(HELIO_PROGRAM_FOLDER ${CMAKE_INSTALL_BINDIR})
    set(HELIO_LIBRARY_FOLDER ${CMAKE_INSTALL_LIBDIR})
endif()

add_custom_target(staged)
add_custom_target(programs)
add_dependencies(programs staged)

# The path from one folder to another, each of which is absolute or under the prefix.
function(helio_path_between from to result)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE ${result})
    return(PROPAGATE ${result})
endfunction()

# Links a target as it will be installed in `folder`. Were CMake left to change its search path on
# installing, it would pad that with an empty entry, which loads libraries from the working folder.
function(helio_stage target folder)
    helio_path_between(${folder} ${HELIO_LIBRARY_FOLDER} to_libraries)
    string(REGEX REPLACE "/\\.$" "" search_path $ORIGIN/${to_libraries})
    # The tarball keeps the libraries that it carries in the second, out of other programs' sight.
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH
                 ${search_path} ${search_path}/heliograph ${CMAKE_INSTALL_RPATH})
    set_target_properties(${target} PROPERTIES
        HELIO_IS_STAGED ON
        BUILD_WITH_INSTALL_RPATH ON
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stage/${folder}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stage/${folder})
    # An RPATH, unlike the newer RUNPATH, also finds the libraries that libraries need.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
    add_dependencies(staged ${target})
endfunction()

# The sources follow `component`. Set what they need on the target NAME_objects.
function(helio_add_program name component)
    add_library(${name}_objects OBJECT ${ARGN})
    target_link_libraries(${name}_objects PUBLIC helio_common)

    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${name}_objects)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_dependencies(programs ${name})

    add_executable(${name}_staged)
    target_link_libraries(${name}_staged PRIVATE ${name}_objects)
    set_target_properties(${name}_staged PROPERTIES OUTPUT_NAME ${name})
    helio_stage(${name}_staged ${HELIO_PROGRAM_FOLDER})
    install(TARGETS ${name}_staged DESTINATION ${HELIO_PROGRAM_FOLDER} COMPONENT ${component})
endfunction()
