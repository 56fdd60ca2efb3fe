# The library.

file(GLOB sources CONFIGURE_DEPENDS
     base/*.c image/*.c image/*.cpp scene/*.c import/*.c import/*/*.c import/*/*.cpp
     compile/*.c compile/*/*.c render/*.c)

list(FILTER sources EXCLUDE REGEX compile/tables/)
add_executable(generate_tables compile/tables/generate.c)
target_include_directories(generate_tables PRIVATE .)
target_link_libraries(generate_tables PRIVATE m)
add_custom_command(OUTPUT kernel_tables.c COMMAND generate_tables > kernel_tables.c
                   DEPENDS generate_tables)

add_library(helio STATIC ${sources} kernel_tables.c)
target_include_directories(helio PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_include_directories(helio SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_definitions(helio PRIVATE HELIO_VERSION="${PROJECT_VERSION}")
target_link_libraries(helio PRIVATE
    Threads::Threads PNG::PNG JPEG::JPEG OpenEXR::OpenEXR PkgConfig::JANSSON
    PkgConfig::DEFLATE PkgConfig::WEBP PkgConfig::DRACO meshoptimizer::meshoptimizer m)
set_target_properties(helio PROPERTIES OUTPUT_NAME heliograph)

# Lets the tone curves' clamps be vectorised; it changes no result.
set_source_files_properties(image/tonemap.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# stb_image declares the decoders that are left out.
set_source_files_properties(image/bmp_tga.c PROPERTIES COMPILE_OPTIONS -Wno-unused-function)

include(device/devices.cmake)
