# The batch command, which the heliograph program links.

helio_embed(recipe_files ${PROJECT_SOURCE_DIR}/recipes)
helio_embed(contact_sheet_files ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(helio_batch STATIC ${sources} recipe_files.c contact_sheet_files.c)
target_link_libraries(helio_batch PUBLIC helio_common PkgConfig::NETTLE)
