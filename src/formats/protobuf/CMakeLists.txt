weir_module(PUBLIC weir_formats_common PRIVATE protobuf::libprotobuf)
