# Language levels, warnings and floating-point rules for every target.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(host_flags -Wall -Wextra -Wshadow -Wvla
    # Fusing at the compiler's whim would open cracks between triangles and change the bits.
    -ffp-contract=off -fno-math-errno)
if(HELIO_WERROR)
    list(APPEND host_flags -Werror)
endif()
if(HELIO_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    if(HELIO_SANITIZE STREQUAL "thread")
        set(sanitizers -fsanitize=thread)
    endif()
    list(APPEND host_flags ${sanitizers} -O1 -g1 -fno-omit-frame-pointer)
    # The sanitizer's dlopen searches the program's RPATH, but not the newer RUNPATH.
    add_link_options(${sanitizers} -Wl,--disable-new-dtags)
    # The tests start thousands of processes, and each would relocate megabytes of sanitizer data.
    add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wmissing-prototypes;-Wstrict-prototypes>")
add_compile_definitions("$<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>")
