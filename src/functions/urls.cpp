#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "functions/families.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The parts of a URI as java.net.URI finds them, still escaped. A part that is absent is NULL.
struct Url {
  Value protocol;
  Value host;
  Value port;
  Value path;
  Value query;
  Value fragment;
};

bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

/// Letters, digits and the characters of `others`.
bool consists_of(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return is_alphanumeric(c) || others.contains(c); });
}

/// The byte of the `%XX` that the text starts with, or -1.
int escaped_byte(std::string_view text) { return text.size() < 3 ? -1 : hex_value(text.substr(1, 2)); }

bool is_control_or_space(char32_t c) {
  return c <= 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) ||
         c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

/// The first character that no part of a URI may hold, or empty.
std::string_view illegal_character(std::string_view text) {
  constexpr std::string_view never = R"("<>\^`{|})";
  while (!text.empty()) {
    const utf8::Decoded next = utf8::decode(text);
    if (is_control_or_space(next.code_point) || never.contains(text.front()) ||
        (text.front() == '%' && escaped_byte(text) < 0)) {
      return text.substr(0, next.size);
    }
    text.remove_prefix(next.size);
  }
  return {};
}

std::optional<std::int32_t> small_number(std::string_view digits) {
  std::int32_t number = 0;
  if (!std::ranges::all_of(digits, is_digit)) return std::nullopt;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

/// A name whose last label of several starts with a letter, or an IPv4 address.
bool is_host(std::string_view host) {
  std::size_t labels = 0;
  std::size_t octets = 0;
  std::string_view label;
  for (std::size_t start = 0; start < host.size(); start += label.size() + 1, ++labels) {
    label = host.substr(start, host.find('.', start) - start);
    if (label.empty() || !consists_of(label, "-") || label.starts_with('-') || label.ends_with('-'))
      return false;
    if (small_number(label).value_or(256) < 256) ++octets;
  }
  if (labels == 4 && octets == 4) return !host.ends_with('.');
  return labels == 1 || (labels > 1 && is_letter(label.front()));
}

bool is_ipv6_literal(std::string_view host) {
  if (!host.starts_with('[') || !host.ends_with(']')) return false;
  const std::string_view address = host.substr(1, std::min(host.find('%'), host.size() - 1) - 1);
  return std::ranges::count(address, ':') >= 2 &&
         std::ranges::all_of(address, [](char c) { return hex_value(c) >= 0 || c == ':' || c == '.'; });
}

/// An authority that is not `user@host:port` is still legal, unless it has brackets, but has no host.
bool read_authority(std::string_view authority, Url& url) {
  const std::string_view server = authority.substr(authority.find('@') + 1);
  const std::size_t colon = server.find(':', server.starts_with('[') ? server.find(']') : 0);
  const std::string_view host = server.substr(0, colon);
  const std::string_view digits = colon == npos ? "" : server.substr(colon + 1);
  const std::optional<std::int32_t> port = small_number(digits);
  if ((!port && !digits.empty()) || (!is_host(host) && !is_ipv6_literal(host))) {
    return authority.find_first_of("[]") == npos;
  }
  url.host = Value::of_text(host);
  if (port) url.port = Value::of_integer(*port);
  return true;
}

/// Takes off what follows the mark, or gives NULL.
Value cut_at(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == npos) return {};
  const Value tail = Value::of_text(text.substr(at + 1));
  text = text.substr(0, at);
  return tail;
}

/// What is wrong, or empty.
std::string_view read_parts(std::string_view rest, Url& url) {
  if (std::ranges::count(rest, '#') > 1) return "it has two fragments";
  url.fragment = cut_at(rest, '#');
  if (const std::size_t end = rest.find_first_of(":/?"); end != npos && rest[end] == ':') {
    if (!is_letter(rest.front()) || !consists_of(rest.substr(0, end), "+-."))
      return "its protocol is not a name";
    url.protocol = Value::of_text(rest.substr(0, end));
    rest.remove_prefix(end + 1);
    if (rest.empty()) return "nothing follows its protocol";
    if (!rest.starts_with('/')) return {};  // such as mailto:, which has no further parts
  }
  url.query = cut_at(rest, '?');
  if (rest == "//" && url.query.is_null() && url.fragment.is_null()) return "it has no host";
  if (rest.starts_with("//")) {
    const std::string_view authority = rest.substr(2, rest.find('/', 2) - 2);
    if (!read_authority(authority, url)) return "its host is malformed";
    rest.remove_prefix(2 + authority.size());
  }
  url.path = Value::of_text(rest);
  return rest.find_first_of("[]") == npos ? "" : "its path has a bracket";
}

/// No part is there if the frame has failed.
Url parse_url(std::string_view text, Frame& frame) {
  if (const std::string_view illegal = illegal_character(text); !illegal.empty()) {
    frame.fail(fmt::format("{} is not a URL: {} must be escaped", quote(text), quote(illegal)));
    return {};
  }
  Url url;
  const std::string_view mistake = read_parts(text, url);
  if (mistake.empty()) return url;
  frame.fail(fmt::format("{} is not a URL: {}", quote(text), mistake));
  return {};
}

/// `plus` is what a plus sign stands for.
Value unescaped(Value escaped, char plus, Frame& frame) {
  if (escaped.is_null() || escaped.as_text().find_first_of("%+") == npos) return escaped;
  const std::string_view text = escaped.as_text();
  char* const start = frame.arena.bytes(text.size()).data();
  char* end = start;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      *end++ = text[at] == '+' ? plus : text[at];
      continue;
    }
    const int byte = escaped_byte(text.substr(at));
    if (byte < 0) return frame.fail(quote(text) + " has a % that two hexadecimal digits do not follow");
    *end++ = static_cast<char>(byte);
    at += 2;
  }
  if (utf8::is_valid({start, end})) return Value::of_text({start, end});
  std::string& out = scratch_text();
  append_as_utf8(out, {start, end});
  return keep_text(out, frame);
}

template <Value Url::* Part>
Value plain_part(Arguments arguments, Frame& frame) {
  return parse_url(arguments[0].as_text(), frame).*Part;
}

template <Value Url::* Part>
Value unescaped_part(Arguments arguments, Frame& frame) {
  return unescaped(plain_part<Part>(arguments, frame), '+', frame);
}

Value parameter(Arguments arguments, Frame& frame) {
  const Value whole = unescaped_part<&Url::query>(arguments, frame);
  if (whole.is_null()) return {};
  const std::string_view query = whole.as_text();
  for (std::size_t start = 0; start <= query.size();) {
    std::string_view name = query.substr(start, query.find('&', start) - start);
    start += name.size() + 1;
    const Value value = cut_at(name, '=');
    if (name == arguments[1].as_text()) return value.is_null() ? Value::of_text("") : value;
  }
  return {};
}

Value decode_parameter(Arguments arguments, Frame& frame) { return unescaped(arguments[0], ' ', frame); }

Value encode_parameter(Arguments arguments, Frame& frame) {
  constexpr std::string_view kept = ".-*_";
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string& out = scratch_text();
  for (const char c : arguments[0].as_text()) {
    if (is_alphanumeric(c) || kept.contains(c) || c == ' ') {
      out += c == ' ' ? '+' : c;
      continue;
    }
    out += '%';
    out += digits[static_cast<unsigned char>(c) / 16];
    out += digits[static_cast<unsigned char>(c) % 16];
  }
  return keep_text(out, frame);
}

}  // namespace

Family url_functions() {
  return {
      "URLs",
      "A URL is read by RFC 2396, and one that breaks it fails. A part that it lacks is NULL. In the path, "
      "query "
      "and fragment, `%XX` is decoded and `+` is left as it is.",
      {
          {"URL_DECODE_PARAM",
           "Decodes a value of an HTML form: `%XX`, and `+` for a space.",
           {{"(text STRING) -> STRING", decode_parameter}},
           {{"URL_DECODE_PARAM('salt+%26+pepper')", "'salt & pepper'"}}},
          {"URL_ENCODE_PARAM",
           "Encodes text as a value of an HTML form.",
           {{"(text STRING) -> STRING", encode_parameter}},
           {{"URL_ENCODE_PARAM('salt & pepper')", "'salt+%26+pepper'"}}},
          {"URL_EXTRACT_FRAGMENT",
           "What follows `#`.",
           {{"(url STRING) -> STRING", unescaped_part<&Url::fragment>}},
           {{"URL_EXTRACT_FRAGMENT('https://example.com/#part%202')", "'part 2'"}}},
          {"URL_EXTRACT_HOST",
           "The host's name or address. NULL if it is neither, as with an underscore in it.",
           {{"(url STRING) -> STRING", plain_part<&Url::host>}},
           {{"URL_EXTRACT_HOST('https://example.com:8443/a')", "'example.com'"}}},
          {"URL_EXTRACT_PARAMETER",
           "The first value of a parameter, which is empty if it has no `=`. As in ksqlDB, the query is "
           "decoded "
           "before it is split, so `%26` ends a value too.",
           {{"(url STRING, name STRING) -> STRING", parameter}},
           {{"URL_EXTRACT_PARAMETER('https://example.com/?a=1&b=2', 'b')", "'2'"}}},
          {"URL_EXTRACT_PATH",
           "The path, which may be empty.",
           {{"(url STRING) -> STRING", unescaped_part<&Url::path>}},
           {{"URL_EXTRACT_PATH('https://example.com/a/b?c')", "'/a/b'"}}},
          {"URL_EXTRACT_PORT",
           "The port, if one is written.",
           {{"(url STRING) -> INT", plain_part<&Url::port>}},
           {{"URL_EXTRACT_PORT('https://example.com:8443/a')", "8443"}}},
          {"URL_EXTRACT_PROTOCOL",
           "What stands before the first colon.",
           {{"(url STRING) -> STRING", plain_part<&Url::protocol>}},
           {{"URL_EXTRACT_PROTOCOL('https://example.com')", "'https'"}}},
          {"URL_EXTRACT_QUERY",
           "What follows `?`, up to the fragment.",
           {{"(url STRING) -> STRING", unescaped_part<&Url::query>}},
           {{"URL_EXTRACT_QUERY('https://example.com/?a=1&b=2#c')", "'a=1&b=2'"}}},
      },
  };
}

}  // namespace weir::functions
