# The heliograph command.

file(GLOB sources CONFIGURE_DEPENDS *.c)
helio_add_program(heliograph runtime ${sources})
target_link_libraries(heliograph_objects PUBLIC helio_batch)
