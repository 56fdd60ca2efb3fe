# Sends every function of the public headers through src/base/guest.h, so that none can be forgotten.
#
# It writes two files to the current build folder. The library is compiled with unguarded_names.h,
# which renames each helio_NAME to unguarded_helio_NAME, so its calls to itself cost nothing.
# entry_points.c then defines each helio_NAME, which packs its arguments and runs that function.

function(helio_write_entry_points)
    set(names "/* Written by cmake/EntryPoints.cmake. */\n")
    set(code "${names}#include \"base/guest.h\"\n")
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/heliograph/*.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    foreach(header ${headers})
        file(READ ${header} text)
        string(REGEX MATCHALL "\nHELIO_API [^;]+" declarations "${text}")
        foreach(declaration ${declarations})
            helio_describe_entry_point("${declaration}")
            string(APPEND names "#define ${name} unguarded_${name}\n")
            string(APPEND code "${definition}")
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT unguarded_names.h CONTENT "${names}" @ONLY)
    file(CONFIGURE OUTPUT entry_points.c CONTENT "${code}" @ONLY)
endfunction()

# Sets `name` and `definition` for one declaration.
function(helio_describe_entry_point declaration)
    string(REGEX REPLACE "[ \n]+" " " declaration "${declaration}")
    if(NOT declaration MATCHES "^ HELIO_API (.+[ *])(helio_[a-z0-9_]+)\\(([^()]+)\\)$")
        message(FATAL_ERROR "Cannot guard${declaration}; give function pointers a typedef")
    endif()
    set(type "${CMAKE_MATCH_1}")
    set(name ${CMAKE_MATCH_2})
    set(parameters "${CMAKE_MATCH_3}")

    # An array parameter is a pointer to its first element.
    string(REGEX REPLACE "([a-z0-9_]+)\\[[A-Z0-9_]*\\]" "(*\\1)" members "${parameters}")
    string(REPLACE ", " ";" members "${members}")
    list(REMOVE_ITEM members void)
    list(TRANSFORM members REPLACE "^.*[ *]([a-z0-9_]+)(\\).*)?$" "\\1" OUTPUT_VARIABLE arguments)
    list(TRANSFORM arguments PREPEND "call->" OUTPUT_VARIABLE unpacked)
    list(TRANSFORM arguments REPLACE "(.+)" ".\\1 = \\1")
    list(JOIN unpacked ", " unpacked)
    if(NOT arguments)
        set(arguments 0)
    endif()
    list(JOIN arguments ", " arguments)

    set(keep "")
    set(return "")
    if(NOT type STREQUAL "void ")
        list(APPEND members "${type}returned")
        set(keep "call->returned = ")
        set(return "return call.returned;")
    endif()

    # Only a function that can report an error may do work that needs a large stack.
    set(run "guest_run_in_place(run_${name}, &call)")
    if(parameters MATCHES "(^|, )HelioError \\*([a-z_]+)")
        set(run "guest_run(run_${name}, &call, ${CMAKE_MATCH_2})")
    endif()

    set(definition "
${type}unguarded_${name}(${parameters});
struct ${name}_call { ${members}; };
static void run_${name}(void *context)
{
    struct ${name}_call *call = context;
    ${keep}unguarded_${name}(${unpacked});
}
${type}${name}(${parameters})
{
    struct ${name}_call call = {${arguments}};
    ${run};
    ${return}
}
")
    return(PROPAGATE name definition)
endfunction()
