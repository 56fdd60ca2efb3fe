# CPack runs this on the installed files, to lay them out as Debian wants.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

set(main ${CPACK_TEMPORARY_DIRECTORY}/main/usr/share)
execute_process(COMMAND gzip -9n ${main}/man/man1/heliograph.1 COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${main}/zsh/site-functions ${main}/zsh/vendor-completions)

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
function(add_debian_documents folder)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/debian/changelog.in ${folder}/changelog
                   @ONLY NO_SOURCE_PERMISSIONS)
    execute_process(COMMAND gzip -9n ${folder}/changelog COMMAND_ERROR_IS_FATAL ANY)
    file(COPY_FILE ${main}/doc/heliograph/LICENSE ${folder}/copyright)
endfunction()

add_debian_documents(${main}/doc/heliograph)
foreach(package libxxhash-dev uthash-dev) # These two are compiled in.
    file(READ /usr/share/doc/${package}/copyright notice)
    file(APPEND ${main}/doc/heliograph/copyright "\n${notice}")
endforeach()
set(mpi ${CPACK_TEMPORARY_DIRECTORY}/mpi/usr)
if(EXISTS ${mpi})
    add_debian_documents(${mpi}/share/doc/heliograph-mpi)
endif()
