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
