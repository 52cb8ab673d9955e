install(TARGETS detonator DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/SECURITY.md detonator.conf DESTINATION share/doc/detonator)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/detonator)
install(FILES detonator.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME detonator)

share(apparmor-profile.sh)

# unit(NAME COMMAND ROLE OTHER). systemd finds the program in /usr/bin or /usr/local/bin.
function(unit name command role other)
    configure_file(unit.service.in ${name}.service)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.service DESTINATION lib/systemd/system)
endfunction()
unit(detonator serve "the queue, the API and the web interface" detonator-worker)
unit(detonator-worker worker "a worker of a shared queue" detonator)

# Only the package has a file in /etc, since dpkg keeps the changes to it and `cmake --install` would not.
install(FILES detonator.conf DESTINATION /etc/detonator COMPONENT configuration EXCLUDE_FROM_ALL)

# The programs that are run; dpkg-shlibdeps finds the libraries.
file(STRINGS run-packages depends REGEX "^[a-z0-9]")
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The Detonator maintainers <root@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "malware detonation appliance")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs an unknown file in a throwaway virtual machine, and reports its\nprocesses, files and connections with a verdict.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvirt-daemon-system, libcap2-bin")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst postrm prerm)
    list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${name})
endforeach()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL Unspecified configuration)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
include(CPack)
