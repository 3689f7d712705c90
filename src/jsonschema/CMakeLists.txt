weir_module(PUBLIC weir_base weir_json PRIVATE Boost::headers PCRE2::8BIT re2::re2)

# The official metaschemas become the entries of a table in dialect.cpp, each named by its path.
set(metaschema_folder ${CMAKE_CURRENT_SOURCE_DIR}/metaschemas)
file(GLOB_RECURSE metaschemas CONFIGURE_DEPENDS RELATIVE ${metaschema_folder} ${metaschema_folder}/*.json)
set(entries "")
foreach(metaschema IN LISTS metaschemas)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${metaschema_folder}/${metaschema})
  file(READ ${metaschema_folder}/${metaschema} text)
  string(REGEX REPLACE "\\.json$" "" path ${metaschema})
  string(APPEND entries "{\"${path}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/metaschemas.inc CONTENT "@entries@" @ONLY)
target_include_directories(weir_jsonschema PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
