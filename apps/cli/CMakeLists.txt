# The heliograph command. It uses the library through its public header alone.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(heliograph ${sources})
target_link_libraries(heliograph PRIVATE helio PkgConfig::JANSSON m)
set_target_properties(heliograph PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
