#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "transport/kafka/settings.hpp"

namespace weir::kafka {

[[nodiscard]] bool is_secret(std::string_view key);
/// What no message may hold of the user's settings, longest first.
[[nodiscard]] std::vector<std::string> secrets_in(const Properties& settings);
/// Masks whatever looks like a JSON Web Token. Those that librdkafka gets are not known beforehand.
void mask_tokens(std::string& text);

/// Throws UsageError at SASL settings with which librdkafka would wait in silence, or speak of Kerberos.
void check_login(const Properties& settings);

}  // namespace weir::kafka
