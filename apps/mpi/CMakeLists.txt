# heliograph-mpi, when MPI is there.

find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
    message(STATUS "Building without heliograph-mpi, which needs MPI")
    return()
endif()

add_executable(heliograph-mpi main.c placement.c ranks.c)
target_link_libraries(heliograph-mpi PRIVATE helio_cli MPI::MPI_C)
set_target_properties(heliograph-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(programs heliograph-mpi)
