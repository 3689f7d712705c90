#include "console/access.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>
#include <charconv>
#include <memory>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::console {
namespace {

struct HostAndPort {
  std::string_view host;
  std::string_view port;
};

/// Empty if it is neither HOST nor HOST:PORT, with IPv6 in brackets.
std::optional<HostAndPort> split(std::string_view place) {
  const bool has_brackets = place.starts_with('[');
  const std::size_t end = place.find(has_brackets ? ']' : ':');
  if (end == std::string_view::npos)
    return has_brackets ? std::nullopt : std::optional(HostAndPort{.host = place});
  const std::string_view host = has_brackets ? place.substr(1, end - 1) : place.substr(0, end);
  const std::string_view rest = place.substr(has_brackets ? end + 1 : end);
  if (rest.empty()) return HostAndPort{.host = host};
  if (!rest.starts_with(':') || rest.find_first_not_of("0123456789", 1) != std::string_view::npos)
    return std::nullopt;
  return HostAndPort{.host = host, .port = rest.substr(1)};
}

bool is_loopback_address(const std::string& text) {
  std::array<unsigned char, sizeof(in_addr)> v4{};
  if (inet_pton(AF_INET, text.c_str(), v4.data()) == 1) return v4[0] == IN_LOOPBACKNET;
  in6_addr v6{};
  if (inet_pton(AF_INET6, text.c_str(), &v6) != 1) return false;
  return IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
}

/// Of several addresses, the first of IPv4: containers often name ::1 and lack it.
std::string resolve(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int code = getaddrinfo(host.c_str(), nullptr, &hints, &first); code != 0) {
    throw UsageError(
        fmt::format("--http names the host {}, which has no address: {}", quote(host), gai_strerror(code)),
        "give 127.0.0.1 for this machine alone, or 0.0.0.0 for all");
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  const addrinfo* chosen = first;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = first;
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(chosen->ai_addr, chosen->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

/// A page from elsewhere can point its own name at 127.0.0.1, but its requests then bear that name.
bool is_own_host(const Access& access, std::string_view header) {
  const std::optional<HostAndPort> place = split(header);
  return place &&
         (equals_ignoring_case(place->host, "localhost") || equals_ignoring_case(place->host, access.host) ||
          is_loopback_address(std::string(place->host)));
}

/// A browser asks for a name and a password, and the token is the password.
std::string token_in(std::string_view authorization) {
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  const std::string_view rest = trim(authorization.substr(scheme.size()));
  if (equals_ignoring_case(scheme, "Bearer")) return std::string(rest);
  if (!equals_ignoring_case(scheme, "Basic")) return {};
  const std::string pair = base64::decode(rest).value_or("");
  const std::size_t colon = pair.find(':');
  return colon == std::string::npos ? "" : pair.substr(colon + 1);
}

/// Digests are compared, so the time shows neither the contents nor the length.
bool is_same_secret(std::string_view given, std::string_view wanted) {
  const auto digest = [](std::string_view text) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
    SHA256(reinterpret_cast<const unsigned char*>(text.begin()), text.size(), bytes.data());
    return bytes;
  };
  return CRYPTO_memcmp(digest(given).data(), digest(wanted).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace

Access Access::at(std::string_view place) {
  const std::optional<HostAndPort> parts = split(place);
  Access access;
  if (!parts || parts->host.empty() ||
      std::from_chars(parts->port.begin(), parts->port.end(), access.port).ec != std::errc()) {
    throw UsageError(fmt::format("--http takes HOST:PORT, not {}", quote(place)),
                     "as in 127.0.0.1:8080 or [::1]:8080, or 0.0.0.0:8080 for other machines too");
  }
  access.host = parts->host;
  access.address = resolve(access.host);
  access.is_loopback = is_loopback_address(access.address);
  return access;
}

std::optional<Response> Access::refusal(const Request& request) const {
  if (is_loopback && !request.host.empty() && !is_own_host(*this, request.host))
    return Response{.code = Code::forbidden,
                    .body = "the Host header must be localhost or a loopback address\n"};
  const bool is_probe = request.path() == "/healthz" || request.path() == "/readyz";
  if (token && !is_probe && !is_same_secret(token_in(request.authorization), *token)) {
    return Response{
        .code = Code::unauthorized,
        .body = "this needs weir's token: as a Bearer token, or as the password with any user name\n"};
  }
  if (request.method != "GET" && request.method != "HEAD")
    return Response{.code = Code::method_not_allowed, .body = "the console is read-only\n"};
  return std::nullopt;
}

std::string join_host_and_port(std::string_view host, std::uint16_t port) {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace weir::console
