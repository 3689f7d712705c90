weir_module(PUBLIC weir_base weir_state
            PRIVATE weir_formats_delimited weir_formats_serde weir_json weir_operators weir_plan)
