#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "formats/common/schema.hpp"
#include "formats/registry/registry.hpp"

/// Schemas of any language. All of these throw UsageError, with the cause, at one that is wrong.
namespace weir::formats {

SchemaPtr parse_schema(const SchemaText& text);

/// Appends each file that it reads to `files_read`.
SchemaPtr load_schema(Language language, const std::filesystem::path& file,
                      std::vector<std::filesystem::path>& files_read);

/// What a layout is written with: its own schema, or one made from its columns. The format has a language.
SchemaPtr schema_of(const Layout& layout);

/// A registry's schemas, each parsed once. Safe to use from any thread.
class SchemaStore {
 public:
  struct Found {
    std::int32_t id = 0;
    SchemaPtr schema;  ///< Null if the registry has none.
  };

  explicit SchemaStore(std::shared_ptr<registry::Registry> registry);
  SchemaStore(const SchemaStore&) = delete;
  SchemaStore& operator=(const SchemaStore&) = delete;
  SchemaStore(SchemaStore&&) = delete;
  SchemaStore& operator=(SchemaStore&&) = delete;
  ~SchemaStore();

  [[nodiscard]] registry::Registry& registry() const { return *registry_; }

  Found by_id(std::int32_t id);
  Found by_guid(std::string_view guid);
  Found latest(const std::string& subject);

 private:
  struct Cache;

  std::shared_ptr<registry::Registry> registry_;
  std::unique_ptr<Cache> cache_;
};

/// The subject of a layout's schemas on a topic. `record_name` is for the strategies that use one.
std::string subject_of(const Layout& layout, std::string_view topic, std::string_view record_name);

}  // namespace weir::formats
