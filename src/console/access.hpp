#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "console/http.hpp"

namespace weir::console {

/// Where to listen, and for whom.
struct Access {
  /// As it was given, or for IPv6 without its brackets.
  std::string host;
  /// The IP address that it stands for.
  std::string address;
  std::uint16_t port = 0;
  bool is_loopback = true;
  std::optional<std::string> token;

  /// From HOST:PORT, without a token. Throws UsageError.
  static Access at(std::string_view place);

  /// Why the request may not be answered, if it may not.
  [[nodiscard]] std::optional<Response> refusal(const Request& request) const;
};

/// HOST:PORT, as a URL has it.
std::string join_host_and_port(std::string_view host, std::uint16_t port);

}  // namespace weir::console
