#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "formats/registry/stored.hpp"

namespace weir::formats::registry {

/// The contents of a registry that has no server. Its owner locks it.
struct Table {
  std::map<std::int32_t, Stored> ids;
  std::map<std::string, Stored> guids;
  /// By the subject's escaped name, and then by version.
  std::map<std::string, std::map<std::int32_t, Stored>> subjects;

  [[nodiscard]] std::optional<Stored> find_id(std::int32_t id) const;
  [[nodiscard]] std::optional<Stored> find_guid(const std::string& guid) const;
  [[nodiscard]] std::optional<Stored> find_version(const std::string& subject, std::int32_t version) const;

  /// Gives the schema the id and version that it has under the subject, and then true; or else those that
  /// it would get. One schema has one id, under any subject.
  bool place(const std::string& subject, Stored& schema) const;
  [[nodiscard]] std::int32_t next_version(const std::string& subject) const;
  void add(const std::string& subject, const Stored& schema);
};

}  // namespace weir::formats::registry
