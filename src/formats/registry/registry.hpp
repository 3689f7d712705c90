#pragma once

#include <cstdint>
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
  std::int32_t id = 0;
  std::shared_ptr<const SchemaText> schema;
};

/// A Schema Registry, or something that stands in for one. Safe to use from any thread.
///
/// An empty result means that the registry answered and has no such schema. An outage is never that:
/// see Patience.
class Registry {
 public:
  virtual ~Registry() = default;

  [[nodiscard]] virtual std::optional<Entry> by_id(std::int32_t id) = 0;
  /// `guid` is its 16 bytes.
  [[nodiscard]] virtual std::optional<Entry> by_guid(std::string_view guid) = 0;
  [[nodiscard]] virtual std::optional<Entry> latest(const std::string& subject) = 0;

  /// The id of the schema under the subject. Registers it, after its references, if it is not there.
  /// Throws RunError if the registry refuses it.
  virtual std::int32_t id_for(const std::string& subject, const SchemaText& schema) = 0;

  /// While a registry is down or refusing, a call says why and tries again until this gives false,
  /// and then throws RunError. Until one is set, a call gives up after a few seconds.
  using Patience = std::function<bool()>;
  virtual void set_patience(Patience /*keeps_waiting*/) {}
};

/// A registry in this process. It starts empty, and gives ids from 1.
class MemoryRegistry : public Registry {
 public:
  /// Adds a version to the subject, under a chosen id, as a test or a saved folder needs.
  virtual void put(const std::string& subject, const SchemaText& schema, std::int32_t id) = 0;
};

std::shared_ptr<MemoryRegistry> make_memory_registry();

/// Confluent's client properties, such as `basic.auth.user.info`.
using Settings = std::map<std::string, std::string>;

/// Whether a property is for the registry's client rather than Kafka's.
bool is_registry_setting(std::string_view name);

/// `location` is an http or https URL, or a folder. Contacts no server. Throws UsageError.
std::shared_ptr<Registry> open(const std::string& location, const Settings& settings);

}  // namespace weir::formats::registry
