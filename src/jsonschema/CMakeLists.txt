weir_module(PUBLIC weir_base weir_json PRIVATE Boost::headers PCRE2::8BIT re2::re2)
