# With WEIR_FUZZ each target is a libFuzzer program, fuzz_NAME. Without, all are linked into fuzz_tests,
# which gives them their seeds.
add_library(fuzz_checks STATIC checks.cpp codecs.cpp)
target_link_libraries(fuzz_checks PUBLIC weir_formats_common)

if(NOT WEIR_FUZZ)
  find_package(GTest CONFIG REQUIRED)
  add_executable(fuzz_tests seeds_test.cpp entry.cpp)
  target_compile_definitions(fuzz_tests PRIVATE WEIR_FUZZ_TARGET=sql_target)
  target_link_libraries(fuzz_tests PRIVATE GTest::gtest_main)
  add_test(NAME fuzz COMMAND fuzz_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_dependencies(unit_tests fuzz_tests)
endif()

# weir_fuzz(FILE TARGETS name... LINKS dep...): FILE.cpp defines a function NAME_target for each name.
function(weir_fuzz file)
  cmake_parse_arguments(ARG "" "" "TARGETS;LINKS" ${ARGN})
  add_library(${file}_targets STATIC ${file}.cpp)
  target_link_libraries(${file}_targets PRIVATE fuzz_checks ${ARG_LINKS})
  if(NOT WEIR_FUZZ)
    target_precompile_headers(${file}_targets REUSE_FROM weir_headers)
    target_link_libraries(fuzz_tests PRIVATE ${file}_targets)
    return()
  endif()
  foreach(name IN LISTS ARG_TARGETS)
    add_executable(fuzz_${name} entry.cpp)
    target_compile_definitions(fuzz_${name} PRIVATE WEIR_FUZZ_TARGET=${name}_target)
    target_link_libraries(fuzz_${name} PRIVATE ${file}_targets)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endfunction()

weir_fuzz(sql TARGETS sql LINKS weir_sql)
weir_fuzz(expression TARGETS expression LINKS weir_functions)
weir_fuzz(avro TARGETS avro avro_data LINKS weir_formats_avro)
weir_fuzz(thrift TARGETS thrift thrift_data LINKS weir_formats_thrift)
weir_fuzz(protobuf TARGETS protobuf_data LINKS weir_formats_protobuf)
weir_fuzz(jsonschema TARGETS jsonschema LINKS weir_jsonschema)
weir_fuzz(csv TARGETS csv LINKS weir_formats_delimited)

# The splitter alone, because its module would bring in the whole engine.
target_sources(csv_targets PRIVATE ${PROJECT_SOURCE_DIR}/src/transport/files/csv_splitter.cpp)
target_include_directories(csv_targets PRIVATE ${PROJECT_BINARY_DIR}/include/weir_transport_files)
