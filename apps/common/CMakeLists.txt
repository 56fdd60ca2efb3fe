# What the programs share: arguments, help, messages and the render command. Like the programs, it
# uses the library through its public header alone.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(helio_common STATIC ${sources})
target_include_directories(helio_common PUBLIC .)
# The property is read from the target that links this one.
set(library $<IF:$<BOOL:$<TARGET_PROPERTY:HELIO_IS_STAGED>>,helio_shared,helio>)
target_link_libraries(helio_common PUBLIC ${library} PkgConfig::JANSSON Threads::Threads m)
