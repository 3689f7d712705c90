weir_module(PUBLIC weir_base PRIVATE simdjson::simdjson)
