# weir::weir is what a program links, here as in an installed tree: libweir.so in a release build, and the
# static libraries in any other.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  # Structs of the headers cross into the library by their layout. With the headers' hash as the symbols'
  # version, a program that was built with others is refused when it starts.
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(HEADERS_HASH "")
  foreach(header IN LISTS headers)
    file(SHA256 ${header} own)
    string(SHA256 HEADERS_HASH "${HEADERS_HASH}${own}")
  endforeach()
  string(SUBSTRING ${HEADERS_HASH} 0 12 HEADERS_HASH)
  set(exports ${PROJECT_BINARY_DIR}/exports.map)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map ${exports} @ONLY)

  file(CONFIGURE OUTPUT weir_shared.cpp CONTENT "")
  add_library(weir_shared SHARED ${PROJECT_BINARY_DIR}/weir_shared.cpp)
  target_link_libraries(weir_shared PUBLIC weir_api PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,weir_library>)
  target_link_options(weir_shared PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
  # The linker checks a program against the libraries that this one loads.
  cmake_path(GET RDKAFKA_LIBRARY PARENT_PATH loaded_from)
  target_link_options(weir_shared INTERFACE LINKER:-rpath-link,${loaded_from})
  # The number in the soname is that of the namespace weir::v1.
  set_target_properties(weir_shared PROPERTIES OUTPUT_NAME weir SOVERSION 1 LINK_DEPENDS ${exports})
  add_library(weir::weir ALIAS weir_shared)
else()
  add_library(weir_static INTERFACE)
  target_link_libraries(weir_static INTERFACE weir_api weir_library)
  add_library(weir::weir ALIAS weir_static)
endif()
