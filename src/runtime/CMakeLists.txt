weir_module(PUBLIC weir_base PRIVATE weir_formats weir_json weir_operators weir_plan)
