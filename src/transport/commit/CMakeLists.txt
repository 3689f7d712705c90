weir_module(PUBLIC weir_runtime)
