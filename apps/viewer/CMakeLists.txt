# heliograph-view, which "heliograph view" starts, with its page built in.

pkg_check_modules(MICROHTTPD IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.74)
if(NOT MICROHTTPD_FOUND)
    message(STATUS "libmicrohttpd is absent, so the viewer is left out")
    return()
endif()

helio_embed(page_files ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB sources CONFIGURE_DEPENDS *.c)
helio_add_program(heliograph-view runtime ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.c)
target_include_directories(heliograph-view_objects PRIVATE .)
target_link_libraries(heliograph-view_objects PUBLIC PkgConfig::MICROHTTPD)
