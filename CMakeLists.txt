cmake_minimum_required(VERSION 3.28)
project(weir VERSION 0.1.0 LANGUAGES CXX)

option(WEIR_TESTS "Build the in-process tests" ON)
option(WEIR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WEIR_FUZZ "Build the libFuzzer programs, which needs Clang" OFF)
option(WEIR_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# Lowest layer first. A folder may use only what its own CMakeLists.txt names.
foreach(folder base json types sql expr functions jsonschema
               formats/common formats/json formats/kafka formats/delimited formats/avro formats/protobuf
               formats/thrift formats/registry formats/serde
               state pattern operators plan runtime transport/memory transport/files redrive transport/commit transport/kafka infer cases console
               allocator cli library)
  add_subdirectory(src/${folder})
endforeach()
include(cmake/Library.cmake)

add_subdirectory(bench/baselines EXCLUDE_FROM_ALL)
add_subdirectory(bench/decode EXCLUDE_FROM_ALL)
add_subdirectory(bench/library EXCLUDE_FROM_ALL)
add_subdirectory(examples/library EXCLUDE_FROM_ALL)

if(WEIR_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/kafka EXCLUDE_FROM_ALL)
  # tests/package builds it against an installed tree. As a target here, it is also linted.
  add_executable(package_user EXCLUDE_FROM_ALL tests/package/project/main.cpp)
  target_link_libraries(package_user PRIVATE weir::weir)
endif()
if(WEIR_TESTS OR WEIR_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
