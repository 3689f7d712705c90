weir_module(PUBLIC weir_expr PRIVATE weir_json absl::time OpenSSL::Crypto PCRE2::8BIT re2::re2 utf8proc::utf8proc)
