weir_module(PUBLIC weir_runtime
            PRIVATE weir_formats_avro weir_formats_delimited weir_json Snappy::snappy Threads::Threads
                    ZLIB::ZLIB zstd::libzstd_shared)
