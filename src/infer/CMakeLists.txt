weir_module(PUBLIC weir_formats_serde weir_json weir_sql weir_transport_files
            PRIVATE weir_formats_delimited weir_plan)
