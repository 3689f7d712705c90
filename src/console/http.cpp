#include "console/http.hpp"

#include <fmt/format.h>

#include <utility>

namespace weir::console {
namespace {

/// Trusted Types make a browser refuse any text that a script would put in as markup.
constexpr std::string_view policies =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cache-Control: no-store\r\n";

std::string_view phrase_of(Code code) {
  switch (code) {
    case Code::ok: return "OK";
    case Code::bad_request: return "Bad Request";
    case Code::unauthorized: return "Unauthorized";
    case Code::forbidden: return "Forbidden";
    case Code::not_found: return "Not Found";
    case Code::method_not_allowed: return "Method Not Allowed";
    case Code::headers_too_large: return "Request Header Fields Too Large";
    case Code::internal_error: return "Internal Server Error";
    case Code::unavailable: return "Service Unavailable";
  }
  std::unreachable();
}

}  // namespace

std::string head_of(const Response& response, bool keeps_alive) {
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n{}",
                  std::to_underlying(response.code), phrase_of(response.code), response.type,
                  response.body.size(), keeps_alive ? "keep-alive" : "close", policies);
  if (response.code == Code::method_not_allowed) head += "Allow: GET, HEAD\r\n";
  if (response.code == Code::unauthorized)
    head += "WWW-Authenticate: Basic realm=\"weir\"\r\nWWW-Authenticate: Bearer realm=\"weir\"\r\n";
  return head + "\r\n";
}

}  // namespace weir::console
