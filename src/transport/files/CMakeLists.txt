weir_module(PUBLIC weir_runtime PRIVATE weir_json Threads::Threads ZLIB::ZLIB zstd::libzstd_shared)
