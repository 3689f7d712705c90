weir_module(PUBLIC weir_base PRIVATE Boost::headers absl::civil_time)
