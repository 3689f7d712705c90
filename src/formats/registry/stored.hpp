#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/layout.hpp"
#include "json/value.hpp"

namespace weir::formats::registry {

/// A reference, as a registry keeps it.
struct Link {
  std::string name;
  std::string subject;
  std::int32_t version = 0;

  bool operator==(const Link&) const = default;
};

/// One schema, as the REST API and the files of a folder have it.
struct Stored {
  std::int32_t id = 0;
  std::int32_t version = 0;
  std::string type = "AVRO";
  std::string text;
  std::vector<Link> links;

  [[nodiscard]] bool same_schema(const Stored& other) const {
    return type == other.type && text == other.text && links == other.links;
  }
};

/// The API's `schemaType`.
std::string_view type_name(Language language);
std::optional<Language> find_language(std::string_view type);

/// Leaves out an id or a version of 0.
std::string to_json(const Stored& stored);
/// Empty unless it is an object with a `schema`, and well-formed `references` if any.
std::optional<Stored> read_stored(json::Value object);
/// A member that is a whole number from 0 up, or 0.
std::int32_t read_number(json::Value object, std::string_view name);
/// A member that is a string.
std::optional<std::string_view> read_text(json::Value object, std::string_view name);

/// A subject as one step of a URL's path, or as a folder's name.
std::string escape(std::string_view subject);

}  // namespace weir::formats::registry
