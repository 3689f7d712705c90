#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/common/schema.hpp"

namespace weir::formats::registry {

/// A schema in a registry, with all that it refers to.
struct Entry {
  std::int32_t id = 0;  ///< 0 if it was found by GUID and the registry does not say.
  std::shared_ptr<const SchemaText> schema;
  std::int32_t version = 0;  ///< If it was found by subject.
};

/// A Schema Registry, or something that stands in for one. Safe to use from any thread.
///
/// An empty result means that the registry answered and has no such schema. An outage is never that:
/// see Patience. A look-up throws UsageError at a schema that can never be used: one that is too large, or
/// whose references are missing or lead back to it.
class Registry {
 public:
  virtual ~Registry() = default;

  [[nodiscard]] virtual std::optional<Entry> by_id(std::int32_t id) = 0;
  /// `guid` is its 16 bytes.
  [[nodiscard]] virtual std::optional<Entry> by_guid(std::string_view guid) = 0;
  [[nodiscard]] virtual std::optional<Entry> latest(const std::string& subject) = 0;
  [[nodiscard]] virtual std::optional<Entry> by_version(const std::string& subject, std::int32_t version) = 0;

  /// The id of the schema under the subject. Registers it, after its references, if it is not there.
  /// Throws RunError if the registry refuses it.
  virtual std::int32_t id_for(const std::string& subject, const SchemaText& schema) = 0;

  /// While a registry is down or refusing, a call says why and tries again until this gives false,
  /// and then throws RunError. Until one is set, a call gives up after a few seconds.
  using Patience = std::function<bool()>;
  virtual void set_patience(const Patience& /*keeps_waiting*/) {}
};

/// A registry in this process. It starts empty, and gives ids from 1.
class MemoryRegistry : public Registry {
 public:
  /// Adds a version to the subject, under a chosen id, as a test or a saved folder needs.
  virtual void put(const std::string& subject, const SchemaText& schema, std::int32_t id) = 0;
};

std::shared_ptr<MemoryRegistry> make_memory_registry();

/// Copies schemas to a folder that open() can read, with their references, under the same ids, subjects
/// and versions. Each gives false if the registry has no such schema, and throws RunError if the folder
/// cannot be written or holds another schema in that place.
class Copier {
 public:
  virtual ~Copier() = default;

  virtual bool copy_id(std::int32_t id) = 0;
  virtual bool copy_guid(std::string_view guid) = 0;
  virtual bool copy_latest(const std::string& subject) = 0;
};

/// Creates the folder if it is missing.
std::unique_ptr<Copier> make_copier(std::shared_ptr<Registry> from, const std::filesystem::path& folder);

/// A GUID's 16 bytes as `123e4567-e89b-12d3-a456-426614174000`.
std::string format_guid(std::string_view guid);

/// Confluent's client properties, such as `basic.auth.user.info`.
using Settings = std::map<std::string, std::string>;

/// Whether a property is for the registry's client rather than Kafka's.
bool is_registry_setting(std::string_view name);

/// `location` is a folder, or http or https URLs with commas between them. Contacts no server.
/// Throws UsageError.
std::shared_ptr<Registry> open(const std::string& location, const Settings& settings);

}  // namespace weir::formats::registry
