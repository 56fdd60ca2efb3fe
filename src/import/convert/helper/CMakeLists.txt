# heliograph-importer, which the library starts to read FBX, COLLADA, 3DS and 3MF files. It alone is
# linked to assimp, so no other program pays for loading that, or ends when that crashes.

pkg_check_modules(IMPORTER_LIBRARIES REQUIRED IMPORTED_TARGET assimp>=5.2 expat zlib)

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(shared_sources base/array.c base/cgroup.c base/checksum.c base/error.c base/guest.c base/hash.c
    base/map.c base/memory.c base/text.c import/files/zip_format.c
    import/mesh/triangulate.c scene/transform.c scene/upright.c scene/weld.c)
list(TRANSFORM shared_sources PREPEND ${PROJECT_SOURCE_DIR}/src/)

set(name heliograph-importer)
add_executable(${name} ${sources} ${shared_sources})
target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(${name} PRIVATE PkgConfig::IMPORTER_LIBRARIES PkgConfig::DEFLATE
                      PkgConfig::JANSSON m)
# A sanitizer reserves terabytes and opens files, and the program's limits allow neither.
target_compile_options(${name} PRIVATE -fno-sanitize=all)
target_link_options(${name} PRIVATE -fno-sanitize=all)
helio_stage(${name} ${HELIO_LIBRARY_FOLDER}/heliograph)
install(TARGETS ${name} DESTINATION ${HELIO_LIBRARY_FOLDER}/heliograph COMPONENT runtime)

# The parsers that are our own are compiled again for the fuzzer, with the sanitizers.
list(FILTER sources INCLUDE REGEX "/(collada_|fbx_|three_mf|xml|document)[a-z_]*[.]c$")
add_library(importer_parsers OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(importer_parsers PRIVATE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(importer_parsers PUBLIC PkgConfig::IMPORTER_LIBRARIES PkgConfig::DEFLATE
                      PkgConfig::JANSSON)
target_compile_options(importer_parsers PRIVATE ${HELIO_FUZZ_FLAGS})
target_compile_definitions(importer_parsers PRIVATE fail=importer_fail) # The programs have a fail.
set_target_properties(importer_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

function(tell_where_importer_is library)
    list(JOIN ARGN "\", \"" paths)
    set(paths \"${paths}\")
    configure_file(../helper_paths.c.in ${library}_paths.c @ONLY)
    target_sources(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${library}_paths.c)
    add_dependencies(${library} ${name})
endfunction()
tell_where_importer_is(helio_shared heliograph/${name})
# The static library is in the build folder's programs, and in the tests that scripts/bundle carries.
tell_where_importer_is(helio ../lib/heliograph/${name}
                       ${PROJECT_BINARY_DIR}/stage/${HELIO_LIBRARY_FOLDER}/heliograph/${name})
