# weir_precompiled(NAME HEADERS header... [LINKS dep...] [OPTIONS flag...])
#
# Parsing these headers is most of the work for a typical source, so it is done once. Sources still
# include what they use: clang-tidy reads them without the precompiled header.
function(weir_precompiled name)
  cmake_parse_arguments(ARG "" "" "HEADERS;LINKS;OPTIONS" ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${ARG_LINKS})
  target_compile_options(${name} PRIVATE ${ARG_OPTIONS})
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <filesystem> <functional> <map> <memory>
                            <optional> <ranges> <set> <span> <string> <variant> <vector> <fmt/format.h> ${ARG_HEADERS})
endfunction()

weir_precompiled(weir_headers)

# weir_module([PUBLIC dep...] [PRIVATE dep...])
#
# Makes the current folder of src/ a library: src/transport/files becomes weir_transport_files.
# Its include path holds a link to that folder alone, so including a header from a folder that is
# not a declared dependency fails to compile.
function(weir_module)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" name "weir_${folder}")

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  get_filename_component(link_parent ${include_root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${link_parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${folder} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${include_root})
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${name} REUSE_FROM weir_headers)
  endif()
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
