# The Python package. An ordinary build leaves it in python/ of the build folder, if Python's
# headers are there. pip builds the target `staged`, and installs the component `runtime`.

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
    if(SKBUILD)
        message(FATAL_ERROR "Python's headers are missing; on Debian, install python3-dev")
    endif()
    message(STATUS "Building without the Python package, which needs the headers of Python 3.11+")
    return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/heliograph)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(python_native MODULE ${sources})
target_link_libraries(python_native PRIVATE $<IF:$<BOOL:${SKBUILD}>,helio_shared,helio> Python::Module)
target_compile_definitions(python_native PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(python_native PROPERTIES
    OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     heliograph/*.py heliograph/*.pyi heliograph/py.typed)
foreach(module ${modules})
    configure_file(${module} ${module} COPYONLY)
endforeach()

if(NOT SKBUILD)
    add_dependencies(python_native heliograph) # batch() runs it.
    # Another module in the process may bring its own CUDA runtime.
    target_link_options(python_native PRIVATE LINKER:--exclude-libs,ALL)
    return()
endif()

# In a wheel, the package holds the library and the programs, and a launcher goes on the PATH.
helio_stage(python_native heliograph)
install(TARGETS python_native DESTINATION heliograph COMPONENT runtime)
install(PROGRAMS ../packaging/launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR}
        RENAME heliograph COMPONENT runtime)
