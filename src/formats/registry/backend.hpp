#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/registry/registry.hpp"
#include "formats/registry/stored.hpp"

namespace weir::formats::registry {

inline constexpr std::int32_t latest_version = 0;

/// Where schemas are kept, one by one. Safe to use from any thread.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::optional<Stored> find_id(std::int32_t id) = 0;
  /// `guid` is as format_guid() gives it.
  virtual std::optional<Stored> find_guid(const std::string& guid) = 0;
  virtual std::optional<Stored> find_version(const std::string& subject, std::int32_t version) = 0;
  /// Gives the schema its id and version under the subject, where it is added if it is missing.
  virtual void enroll(const std::string& subject, Stored& schema) = 0;
};

/// The schema with all that it refers to. Throws UsageError if that is missing, circular or too much.
std::optional<Entry> resolve(Backend& backend, const std::optional<Stored>& schema);

/// The schema as it would be kept, once all that it refers to has been enrolled.
Stored enroll_references(Backend& backend, const SchemaText& schema);

/// The part of a Registry that is the same for every backend.
template <class Interface>
class Linked : public Interface {
 public:
  std::optional<Entry> by_id(std::int32_t id) final { return resolve(backend(), backend().find_id(id)); }
  std::optional<Entry> by_guid(std::string_view guid) final {
    return resolve(backend(), backend().find_guid(format_guid(guid)));
  }
  std::optional<Entry> latest(const std::string& subject) final {
    return by_version(subject, latest_version);
  }
  std::optional<Entry> by_version(const std::string& subject, std::int32_t version) final {
    return resolve(backend(), backend().find_version(subject, version));
  }
  std::int32_t id_for(const std::string& subject, const SchemaText& schema) final {
    Stored stored = enroll_references(backend(), schema);
    backend().enroll(subject, stored);
    return stored.id;
  }

 private:
  virtual Backend& backend() = 0;
};

}  // namespace weir::formats::registry
