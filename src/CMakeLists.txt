# The library.

file(GLOB sources CONFIGURE_DEPENDS
     base/*.c image/*.c image/*.cpp scene/*.c import/*.c import/*/*.c render/*.c)

add_library(helio STATIC ${sources})
target_include_directories(helio PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_compile_definitions(helio PRIVATE HELIO_VERSION="${PROJECT_VERSION}")
target_link_libraries(helio PRIVATE
    Threads::Threads PNG::PNG JPEG::JPEG OpenEXR::OpenEXR PkgConfig::JANSSON m)
set_target_properties(helio PROPERTIES OUTPUT_NAME heliograph)

# Lets the tone curves' clamps be vectorised; it changes no result.
set_source_files_properties(image/tonemap.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
