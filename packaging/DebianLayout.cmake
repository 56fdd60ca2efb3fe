# CPack runs this on the installed files, to lay them out as Debian wants.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

set(main ${CPACK_TEMPORARY_DIRECTORY}/main/usr/share)
execute_process(COMMAND gzip -9n ${main}/man/man1/heliograph.1 COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${main}/zsh/site-functions ${main}/zsh/vendor-completions)
file(COPY_FILE ${main}/doc/heliograph/LICENSE ${main}/doc/heliograph/copyright)

set(mpi ${CPACK_TEMPORARY_DIRECTORY}/mpi/usr)
if(EXISTS ${mpi})
    file(MAKE_DIRECTORY ${mpi}/share/doc/heliograph-mpi)
    file(COPY_FILE ${main}/doc/heliograph/LICENSE ${mpi}/share/doc/heliograph-mpi/copyright)
endif()
