# The comparison with Embree, which bench/get-embree puts in the build folder.

find_package(embree 4 QUIET HINTS ${PROJECT_BINARY_DIR}/embree)
if(embree_FOUND)
    add_executable(rays_against_embree rays_against_embree.c)
    target_include_directories(rays_against_embree PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(rays_against_embree PRIVATE helio embree)
    target_link_directories(rays_against_embree PRIVATE ${embree_DIR}/../..) # For its libstdc++.
endif()

# The comparison with tinyobjloader, from libtinyobjloader-dev. It is compiled in, with our flags.

find_path(TINYOBJ_INCLUDE_DIR tiny_obj_loader.h)
if(TINYOBJ_INCLUDE_DIR)
    add_executable(load_with_tinyobj load_with_tinyobj.cpp)
    target_include_directories(load_with_tinyobj SYSTEM PRIVATE ${TINYOBJ_INCLUDE_DIR})
endif()
