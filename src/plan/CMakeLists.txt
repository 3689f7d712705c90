weir_module(PUBLIC weir_base weir_types weir_expr weir_formats_serde weir_jsonschema weir_operators
            PRIVATE weir_functions weir_sql)
