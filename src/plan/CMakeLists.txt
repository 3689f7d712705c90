weir_module(PUBLIC weir_base weir_types weir_expr weir_formats weir_jsonschema PRIVATE weir_sql)
