cmake_minimum_required(VERSION 3.16)
project(Render LANGUAGES C)

find_package(Heliograph 0.1 REQUIRED)

add_executable(render render.c)
target_link_libraries(render PRIVATE Heliograph::heliograph)
