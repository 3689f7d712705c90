# The public headers, as programs see them.
add_library(weir_api INTERFACE)
target_include_directories(weir_api INTERFACE ${PROJECT_SOURCE_DIR}/include)

weir_module(PRIVATE weir_api weir_cli weir_console weir_functions weir_json weir_plan weir_runtime
                    weir_transport_files weir_transport_kafka)
target_compile_options(weir_library PRIVATE -DWEIR_INSIDE_LIBRARY)
