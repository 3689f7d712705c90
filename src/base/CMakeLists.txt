weir_module(PUBLIC fmt::fmt Threads::Threads PRIVATE absl::strings simdjson::simdjson spdlog::spdlog)
