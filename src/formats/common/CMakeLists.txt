weir_module(PUBLIC weir_base weir_json weir_types)
