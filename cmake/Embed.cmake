# Included, this defines nearmiss_embed(). Run as a script, it writes that function's source file.

if(CMAKE_SCRIPT_MODE_FILE)
  set(text "")
  foreach(file IN LISTS FILES)
    file(READ ${file} part)
    if(part MATCHES "\\)embedded\"|</[sS][cC][rR][iI][pP][tT]|<!--")
      message(FATAL_ERROR "${file}: holds \"${CMAKE_MATCH_0}\", which would end it early")
    endif()
    string(APPEND text "${part}\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include <string_view>
namespace nearmiss { std::string_view ${NAME}(); }
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
std::string_view nearmiss::${NAME}() {
  static constexpr char kText[] = R\"embedded(${text})embedded\";
  return {kText, sizeof kText - 1};
}
")
  return()
endif()

# Defines `std::string_view nearmiss::NAME()` as the text of the files.
function(nearmiss_embed target name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} "-DFILES=${ARGN}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  # CMake writes the rule only for a target of this folder.
  add_library(nearmiss_embedded_${name} OBJECT ${output})
  set_target_properties(nearmiss_embedded_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:nearmiss_embedded_${name}>)
endfunction()
