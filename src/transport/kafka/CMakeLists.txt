weir_module(PUBLIC weir_redrive weir_runtime weir_transport_commit PRIVATE weir_json weir_types RdKafka::rdkafka ${SASL_LIBRARY})
