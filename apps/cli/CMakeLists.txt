# The heliograph command, and the part of it that the other programs share. It uses the library
# through its public header alone.

file(GLOB sources CONFIGURE_DEPENDS *.c ../common/*.c ../batch/*.c)
list(FILTER sources EXCLUDE REGEX /main.c$)
add_library(helio_cli STATIC ${sources})
target_include_directories(helio_cli PUBLIC ../common)
# The property is read from the target that links this one.
set(library $<IF:$<BOOL:$<TARGET_PROPERTY:HELIO_IS_STAGED>>,helio_shared,helio>)
target_link_libraries(helio_cli PUBLIC ${library} PkgConfig::JANSSON Threads::Threads m)

helio_add_program(heliograph runtime main.c)
