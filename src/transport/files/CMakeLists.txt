weir_module(PUBLIC weir_runtime PRIVATE weir_json ZLIB::ZLIB zstd::libzstd_shared)
