weir_module(PUBLIC weir_runtime PRIVATE RdKafka::rdkafka)
