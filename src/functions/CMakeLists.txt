weir_module(PUBLIC weir_expr PRIVATE weir_json)
