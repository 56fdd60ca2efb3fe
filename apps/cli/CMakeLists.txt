# The heliograph command, and the part of it that the other programs share. It uses the library
# through its public header alone.

file(GLOB sources CONFIGURE_DEPENDS *.c batch/*.c)
list(FILTER sources EXCLUDE REGEX /main.c$)
add_library(helio_cli STATIC ${sources})
target_include_directories(helio_cli PUBLIC .)
target_link_libraries(helio_cli PUBLIC helio PkgConfig::JANSSON Threads::Threads m)

add_executable(heliograph main.c)
target_link_libraries(heliograph PRIVATE helio_cli)
set_target_properties(heliograph PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs heliograph)
