# What is installed beside the programs. The components are `runtime`, which is all that it takes to
# render, `development`, `manual` and `mpi`.

install(TARGETS helio_shared EXPORT Heliograph
        LIBRARY DESTINATION ${HELIO_LIBRARY_FOLDER} COMPONENT runtime NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/ TYPE INCLUDE COMPONENT development)

# ---- For find_package and pkg-config. Both find the rest from where they lie. ----

include(CMakePackageConfigHelpers)
set(cmake_folder ${HELIO_LIBRARY_FOLDER}/cmake/Heliograph)
install(EXPORT Heliograph NAMESPACE Heliograph:: FILE HeliographTargets.cmake
        DESTINATION ${cmake_folder} COMPONENT development)
write_basic_package_version_file(HeliographConfigVersion.cmake COMPATIBILITY SameMinorVersion)

set(pkgconfig_folder ${HELIO_LIBRARY_FOLDER}/pkgconfig)
helio_path_between(${pkgconfig_folder} ${CMAKE_INSTALL_INCLUDEDIR} to_headers)
configure_file(heliograph.pc.in heliograph.pc @ONLY)

install(FILES HeliographConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/HeliographConfigVersion.cmake
        DESTINATION ${cmake_folder} COMPONENT development)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heliograph.pc
        DESTINATION ${pkgconfig_folder} COMPONENT development)

# ---- The manual and completion ----

add_custom_command(OUTPUT heliograph.1 COMMAND heliograph --help=man > heliograph.1
                   DEPENDS heliograph)
add_custom_target(man_page ALL DEPENDS heliograph.1)
add_dependencies(programs man_page)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heliograph.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
        COMPONENT manual)

set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/heliograph)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${doc_folder} COMPONENT manual)
install(DIRECTORY ../docs ../examples DESTINATION ${doc_folder} COMPONENT manual
        PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)

function(install_completion shell path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME name)
    install(FILES completion/heliograph.${shell} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder}
            RENAME ${name} COMPONENT manual)
endfunction()
install_completion(bash bash-completion/completions/heliograph)
install_completion(zsh zsh/site-functions/_heliograph)
install_completion(fish fish/vendor_completions.d/heliograph.fish)

if(PROJECT_IS_TOP_LEVEL)
    include(Debian.cmake)
endif()
