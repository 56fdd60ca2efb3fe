# The library. Its code is compiled once, for the static `helio`, which the build folder's programs
# and the tests link, and for `helio_shared`, which is installed.

file(GLOB sources CONFIGURE_DEPENDS
     base/*.c image/*.c image/*.cpp image/blocks/*.c
     scene/*.c scene/edit/*.c import/*.c import/*/*.c import/*/*.cpp
     settings/*.c bvh/*.c compile/*.c film/*.c denoise/*.c render/*.c dataset/*.c)

add_executable(generate_tables compile/tables/generate.c)
target_include_directories(generate_tables PRIVATE .)
target_link_libraries(generate_tables PRIVATE m)
target_compile_options(generate_tables PRIVATE -O3) # Unoptimised, it runs for five times as long.
add_custom_command(OUTPUT kernel_tables.c COMMAND generate_tables > kernel_tables.c
                   DEPENDS generate_tables)

add_library(helio_objects OBJECT ${sources} kernel_tables.c)
target_include_directories(helio_objects PRIVATE ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(helio_objects SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_definitions(helio_objects PRIVATE HELIO_VERSION="${PROJECT_VERSION}")
target_link_libraries(helio_objects PUBLIC
    Threads::Threads PNG::PNG JPEG::JPEG TIFF::TIFF GIF::GIF OpenEXR::OpenEXR PkgConfig::JANSSON
    PkgConfig::DEFLATE PkgConfig::ZSTD PkgConfig::WEBP PkgConfig::DRACO
    ZLIB::ZLIB PkgConfig::UTF8PROC meshoptimizer::meshoptimizer m)

add_library(helio STATIC)
add_library(helio_shared SHARED)
foreach(library helio helio_shared)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE helio_objects)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME heliograph)
endforeach()

# Raise SOVERSION in each release whose public structs have changed, so that a program that was built
# for the old ones cannot load this library and overrun them.
set_target_properties(helio_shared PROPERTIES
    SOVERSION 2
    EXPORT_NAME heliograph
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(helio_shared PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
helio_stage(helio_shared ${HELIO_LIBRARY_FOLDER})

function(add_objects name)
    foreach(library helio helio_shared)
        target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}>)
    endforeach()
endfunction()

# Code that defines or calls public functions from within the library links this.
helio_write_entry_points()
add_library(helio_unguarded INTERFACE)
target_compile_options(helio_unguarded INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:-include \"${CMAKE_CURRENT_BINARY_DIR}/unguarded_names.h\">")
target_link_libraries(helio_objects PRIVATE helio_unguarded)

add_library(helio_entry_points OBJECT ${CMAKE_CURRENT_BINARY_DIR}/entry_points.c)
target_include_directories(helio_entry_points PRIVATE ${PROJECT_SOURCE_DIR}/include .)
add_objects(helio_entry_points)

set(weights ${CMAKE_CURRENT_SOURCE_DIR}/denoise/weights.bin)
set_source_files_properties(denoise/weights.c PROPERTIES
    COMPILE_DEFINITIONS WEIGHTS_FILE="${weights}" OBJECT_DEPENDS ${weights})

# Lets the tone curves' clamps be vectorised; it changes no result.
set_source_files_properties(image/tonemap.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# stb_image declares the decoders that are left out.
set_source_files_properties(image/bmp_tga.c PROPERTIES COMPILE_OPTIONS -Wno-unused-function)

add_subdirectory(import/convert/helper)
include(device/devices.cmake)
