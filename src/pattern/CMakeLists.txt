weir_module(PUBLIC weir_base weir_types weir_sql weir_expr weir_functions)
