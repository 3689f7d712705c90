weir_module(PRIVATE weir_cases weir_console weir_formats_serde weir_infer weir_json weir_redrive weir_runtime
                    weir_transport_files weir_transport_kafka CLI11::CLI11)
set_source_files_properties(options.cpp PROPERTIES COMPILE_DEFINITIONS WEIR_VERSION="${PROJECT_VERSION}")

add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir_allocator weir_cli)
set_target_properties(weir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
