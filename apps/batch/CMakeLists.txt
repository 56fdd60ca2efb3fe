# The batch command, which the heliograph program links.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(helio_batch STATIC ${sources})
target_link_libraries(helio_batch PUBLIC helio_common)
