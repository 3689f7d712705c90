#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/script.hpp"
#include "cases/case_files.hpp"
#include "formats/serde/schemas.hpp"
#include "runtime/pipeline.hpp"

namespace weir::cases {

/// "key" or "value", as the members of a case start.
inline std::string side_of(bool is_key) { return is_key ? "key" : "value"; }

/// The Schema Registry of one run. It starts with the schemas of the case's `topics`.
class CaseRegistry {
 public:
  /// A registry in `options` is asked for what the case does not give, and is never written to.
  /// Throws UsageError.
  CaseRegistry(const Case& test, const Script& script, const runtime::CompileOptions& options);

  [[nodiscard]] const std::shared_ptr<formats::registry::Registry>& registry() const { return registry_; }
  [[nodiscard]] formats::SchemaStore& store() { return store_; }

  /// The id of the last schema that the case gives for a topic's keys or values in that language.
  [[nodiscard]] std::optional<std::int32_t> id_of(const std::string& topic, bool is_key,
                                                  formats::Language language) const;

  /// The `keySchema` or `valueSchema` of a topic or record, be it written out or in a file.
  [[nodiscard]] std::optional<formats::SchemaText> schema_in(const Datum& owner, bool is_key,
                                                             formats::Language language) const;

 private:
  CaseRegistry(const Case& test, const Script& script, const runtime::CompileOptions& options,
               const std::shared_ptr<formats::registry::MemoryRegistry>& own);

  std::filesystem::path folder_;
  std::shared_ptr<formats::registry::Registry> registry_;
  formats::SchemaStore store_;
  std::map<std::pair<std::string, formats::Language>, std::int32_t> ids_;  // by subject
};

}  // namespace weir::cases
