weir_module(PUBLIC weir_json weir_runtime
            PRIVATE weir_formats_serde weir_plan weir_sql weir_transport_memory)
