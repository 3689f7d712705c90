weir_module(PUBLIC weir_runtime PRIVATE Boost::headers OpenSSL::Crypto weir_json weir_plan)

# The files of the page become the entries of a table in assets.cpp, each under its name.
set(page_folder ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${page_folder} page/*.html page/*.css page/*.js page/*.svg)
set(entries "")
foreach(asset IN LISTS assets)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_folder}/${asset})
  file(READ ${page_folder}/${asset} text)
  string(APPEND entries "{\"${asset}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/assets.inc CONTENT "@entries@" @ONLY)
target_include_directories(weir_console PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
