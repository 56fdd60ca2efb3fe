# find_package(Heliograph) gives the target Heliograph::heliograph.

include(${CMAKE_CURRENT_LIST_DIR}/HeliographTargets.cmake)
