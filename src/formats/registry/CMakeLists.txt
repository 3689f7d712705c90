weir_module(PUBLIC weir_formats_common PRIVATE CURL::libcurl)
