#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::console {

struct Request {
  std::string_view method = "GET";
  std::string_view target;
  // Headers, empty if they are absent.
  std::string_view host;
  std::string_view authorization;

  /// The target without its query.
  [[nodiscard]] std::string_view path() const { return target.substr(0, target.find('?')); }
};

enum class Code : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  headers_too_large = 431,
  internal_error = 500,
  unavailable = 503,
};

struct Response {
  Code code = Code::ok;
  std::string body;
  std::string_view type = "text/plain; charset=utf-8";
};

/// The status line and the headers, with the empty line after them.
std::string head_of(const Response& response, bool keeps_alive);

}  // namespace weir::console
