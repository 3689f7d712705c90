weir_module(PUBLIC weir_redrive weir_runtime weir_transport_commit PRIVATE weir_json RdKafka::rdkafka ${SASL_LIBRARY})
