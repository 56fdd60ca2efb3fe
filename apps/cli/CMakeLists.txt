# The heliograph command, and the part of it that the other programs share. It uses the library
# through its public header alone.

file(GLOB sources CONFIGURE_DEPENDS *.c batch/*.c)
list(FILTER sources EXCLUDE REGEX /main.c$)
add_library(helio_cli STATIC ${sources})
target_include_directories(helio_cli PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(helio_cli PUBLIC PkgConfig::JANSSON Threads::Threads m)

helio_add_program(heliograph runtime main.c)
