weir_module(PUBLIC weir_formats_common weir_formats_registry
            PRIVATE weir_formats_avro weir_formats_delimited weir_formats_json weir_formats_kafka
                    weir_formats_protobuf weir_formats_thrift)
