weir_module(PUBLIC fmt::fmt Threads::Threads PRIVATE simdjson::simdjson spdlog::spdlog)
