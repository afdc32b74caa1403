include(CMakePackageConfigHelpers)

# The runtime library. Its headers are those under the MIT licence.
foreach(name cell plugin runtime)
  set_target_properties(nearmiss_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS nearmiss_${name} EXPORT nearmissTargets)
endforeach()
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     model/cell/*.h oracles/api/*.h oracles/runtime/*.h)
foreach(header IN LISTS headers)
  file(STRINGS ${header} licence LIMIT_COUNT 1)
  cmake_path(GET header PARENT_PATH folder)
  if(header MATCHES "/nearmiss_[a-z]+\\.h$")
    install(FILES ${header} TYPE INCLUDE)
  elseif(licence MATCHES "Identifier: MIT")
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nearmiss/${folder})
  endif()
endforeach()
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nearmiss)
install(EXPORT nearmissTargets NAMESPACE nearmiss:: DESTINATION ${package_dir})
write_basic_package_version_file(nearmissConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/nearmissConfig.cmake ${PROJECT_BINARY_DIR}/nearmissConfigVersion.cmake
        DESTINATION ${package_dir})
install(DIRECTORY LICENSES TYPE DOC)
if(NOT NEARMISS_HARNESS)
  return()
endif()

# The program writes its own manual page and completion, so that neither can fall behind it.
add_custom_command(
  OUTPUT nearmiss.1 nearmiss.bash
  COMMAND nearmiss --manual > nearmiss.1
  COMMAND nearmiss --completion > nearmiss.bash
  DEPENDS nearmiss)
add_custom_target(nearmiss_reference ALL DEPENDS nearmiss.1 nearmiss.bash)

# The harness library, with the headers that its own include.
set_target_properties(nearmiss_harness PROPERTIES EXPORT_NAME harness)
install(TARGETS nearmiss_harness EXPORT nearmissTargets)
foreach(name base/control base/input_error oracles/api/callable_checker oracles/api/truth harness/api/campaign
             harness/api/log harness/api/oracle harness/api/proof harness/api/result harness/api/run
             harness/api/study)
  cmake_path(GET name PARENT_PATH folder)
  install(FILES ${name}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nearmiss/${folder})
endforeach()

install(TARGETS nearmiss)
install(FILES ${PROJECT_BINARY_DIR}/nearmiss.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/nearmiss.bash RENAME nearmiss
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/nearmiss
        USE_SOURCE_PERMISSIONS PATTERN *.so EXCLUDE PATTERN runs EXCLUDE)
install(PROGRAMS scripts/nightly DESTINATION ${CMAKE_INSTALL_DATADIR}/nearmiss/scripts)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The nearmiss project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It judges millions of configurations with the checker and an exact mesh oracle,
nominal and deflected, and reports every miss. With the C++ libraries and
the Python package.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)  # So that installing it runs ldconfig.
# For the PDF, the runtime library, and the Python package.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "fonts-dejavu-core, libeigen3-dev (>= 3.4), libhwy-dev${nearmiss_python_depends}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, python3-h5py")
include(CPack)
