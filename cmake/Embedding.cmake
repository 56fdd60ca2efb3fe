# Adds a rule for TABLE.c, which defines the array TABLE of apps/common/embedded.h to hold the files
# of FOLDER.
function(helio_embed table folder)
    file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_files.cmake)
    add_custom_command(OUTPUT ${table}.c
        COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DTABLE=${table} -P ${script}
        DEPENDS ${script} ${files}
        VERBATIM)
endfunction()
