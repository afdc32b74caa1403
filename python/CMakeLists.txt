# Optional. CMAKE_REQUIRE_FIND_PACKAGE_pybind11 and CMAKE_DISABLE_FIND_PACKAGE_pybind11 settle it.
set(PYBIND11_NOPYTHON ON)
find_package(pybind11 2.10 CONFIG)
# Python cannot load a sanitized module, since the sanitizer must be the first library.
if(NOT pybind11_FOUND OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
# Debian's own Python is the one that sees Debian's NumPy. pip names its own.
find_program(Python_EXECUTABLE python3 HINTS /usr/bin NO_CMAKE_PATH)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# Like the program, the module has its own copy of the library's objects, so that it can be moved.
set(package ${CMAKE_CURRENT_BINARY_DIR}/nearmiss)
Python_add_library(nearmiss_python MODULE WITH_SOABI)
nearmiss_sources(nearmiss_python bindings/module.cc bindings/supervisor.cc)
nearmiss_configure(nearmiss_python COLD)
target_link_libraries(nearmiss_python PRIVATE nearmiss_api pybind11::headers)
target_link_options(nearmiss_python PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exported.map)
set_target_properties(nearmiss_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
# With a search path of its own, it would load Debian's libcrypto beside a conda Python's libssl.
set_target_properties(nearmiss_python PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

# Links make the build folder a whole package, in which an edit shows at once.
file(GLOB files CONFIGURE_DEPENDS nearmiss/*.py nearmiss/*.pyi nearmiss/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
set(programs "")
foreach(program nearmiss-step nearmiss-moveit nearmiss-pdf)
  if(TARGET ${program})
    list(APPEND programs ${program})
    add_dependencies(nearmiss_python ${program})
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/${program} ${package}/${program} SYMBOLIC)
  endif()
endforeach()

if(SKBUILD)
  install(TARGETS nearmiss_python DESTINATION nearmiss COMPONENT wheel)
  install(TARGETS nearmiss DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  # The module looks beside itself, since its environment need not be on the PATH.
  install(TARGETS ${programs} DESTINATION nearmiss COMPONENT wheel)
  install(TARGETS ${programs} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
elseif(NEARMISS_INSTALL)
  # Where Debian's Python looks depends on the prefix, which is known only when installing.
  set(version ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
  install(CODE "set(nearmiss_site lib/python3/dist-packages)
                if(CMAKE_INSTALL_PREFIX MATCHES \"^/usr/local/?$\")
                  set(nearmiss_site lib/python${version}/dist-packages)
                endif()")
  install(TARGETS nearmiss_python DESTINATION "\${nearmiss_site}/nearmiss")
  install(FILES ${files} DESTINATION "\${nearmiss_site}/nearmiss")
  math(EXPR next "${Python_VERSION_MINOR} + 1")
  set(nearmiss_python_depends ", python3 (>= ${version}), python3 (<< 3.${next}), python3-numpy"
      PARENT_SCOPE)
endif()
