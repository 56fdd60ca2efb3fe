# heliograph-mpi, when MPI is there.

find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
    message(STATUS "Building without heliograph-mpi, which needs MPI")
    return()
endif()

helio_add_program(heliograph-mpi mpi main.c placement.c ranks.c)
target_link_libraries(heliograph-mpi_objects PUBLIC MPI::MPI_C)
