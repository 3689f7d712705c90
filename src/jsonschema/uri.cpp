#include "jsonschema/uri.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/text.hpp"

namespace weir::jsonschema::uri {
namespace {

/// Each part keeps its punctuation, so an absent part is empty and joining is concatenation.
struct Parts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
  std::string_view query;
};

Parts split(std::string_view text) {
  text = text.substr(0, text.find('#'));
  const auto take = [&](std::size_t size) {
    const std::string_view taken = text.substr(0, size);
    text.remove_prefix(taken.size());
    return taken;
  };
  Parts parts;
  const std::size_t colon = text.find_first_of(":/?");
  if (colon != std::string_view::npos && text[colon] == ':') parts.scheme = take(colon + 1);
  if (text.starts_with("//")) parts.authority = take(text.find_first_of("/?", 2));
  parts.path = take(text.find('?'));
  parts.query = text;
  return parts;
}

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::string remove_dot_segments(std::string_view path) {
  const std::size_t root = path.starts_with('/') ? 1 : 0;
  std::string out(path.substr(0, root));
  path.remove_prefix(root);
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/'));
    const std::string_view with_slash = path.substr(0, segment.size() + 1);
    path.remove_prefix(with_slash.size());
    if (segment == "..") {
      if (out.size() > root) out.resize(folder_of({out.data(), out.size() - 1}).size());
    } else if (segment != ".") {
      out += with_slash;
    }
  }
  return out;
}

}  // namespace

std::string resolve(std::string_view base, std::string_view reference) {
  const Parts from = split(base);
  Parts to = split(reference);
  std::string path(to.path);
  if (to.scheme.empty() && to.authority.empty()) {
    to.authority = from.authority;
    if (path.empty()) {
      path = from.path;
      if (to.query.empty()) to.query = from.query;
    } else if (!path.starts_with('/')) {
      path.insert(0, from.path.empty() && !from.authority.empty() ? "/" : folder_of(from.path));
    }
  }
  if (to.scheme.empty()) to.scheme = from.scheme;
  return to_lower(to.scheme) + to_lower(to.authority) + remove_dot_segments(path) + std::string(to.query);
}

std::string fragment(std::string_view reference) {
  const std::size_t hash = reference.find('#');
  return hash == std::string_view::npos ? std::string() : decode(reference.substr(hash + 1));
}

std::string decode(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view hex = text.substr(i + 1, 2);
    std::uint8_t byte = 0;
    if (text[i] == '%' && hex.size() == 2 &&
        std::from_chars(hex.begin(), hex.end(), byte, 16).ptr == hex.end()) {
      out += static_cast<char>(byte);
      i += 2;
    } else {
      out += text[i];
    }
  }
  return out;
}

std::string from_path(const std::filesystem::path& absolute) {
  std::string out = "file://";
  for (const char c : absolute.native()) {
    switch (c) {
      case '%': out += "%25"; break;
      case '#': out += "%23"; break;
      case '?': out += "%3F"; break;
      default: out += c;
    }
  }
  return out;
}

std::optional<std::filesystem::path> to_path(std::string_view absolute) {
  const Parts parts = split(absolute);
  if (parts.scheme != "file:" || (parts.authority.size() > 2 && parts.authority != "//localhost")) {
    return std::nullopt;
  }
  return decode(parts.path);
}

std::optional<std::filesystem::path> relative_path(std::string_view base, std::string_view target) {
  const Parts from = split(base);
  const Parts to = split(target);
  if (from.scheme != to.scheme || from.authority != to.authority) return std::nullopt;
  const std::filesystem::path root = "/";
  return (root / decode(to.path)).lexically_relative(root / decode(folder_of(from.path)));
}

}  // namespace weir::jsonschema::uri
