# Writes TABLE.c, which defines the array TABLE to hold FILES.

set(type.html text/html)
set(type.css text/css)
set(type.js text/javascript)
set(type.json application/json)
set(type.svg image/svg+xml)

foreach(path ${FILES})
    cmake_path(GET path FILENAME name)
    cmake_path(GET path EXTENSION extension)
    if(NOT DEFINED type${extension})
        continue() # An editor's backup, say.
    endif()
    file(SIZE ${path} size)
    file(READ ${path} digits HEX)
    string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
    string(APPEND entries "{\"${name}\", \"${type${extension}}; charset=utf-8\", ${size},\n"
                          " (const unsigned char[]){${bytes}}},\n")
endforeach()
file(WRITE ${TABLE}.c
     "#include \"embedded.h\"\n\nconst EmbeddedFile ${TABLE}[] = {\n${entries}{0}};\n")
