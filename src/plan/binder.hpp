#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/script.hpp"
#include "plan/plan.hpp"

namespace weir::plan {

class Catalog;

/// What an embedding program adds to a script.
class Extension {
 public:
  virtual ~Extension() = default;
  /// After the script's statements. Throws UsageError.
  virtual void add_queries(Catalog& catalog) const = 0;
};

/// What a script is bound in, besides its own text. See runtime::CompileOptions.
struct Surroundings {
  std::string group;
  std::map<std::string, std::string> variables;
  std::map<std::string, std::string> settings;
  std::string prelude;
  std::shared_ptr<formats::registry::Registry> registry;
  bool shows_final_rows = false;
  const Extension* extension = nullptr;
};

/// Parses a script, checks it and plans it. Throws ScriptError at the first mistake.
Plan bind(const Script& script, const Surroundings& surroundings);

/// Carries out more statements. The script must outlive the catalog's next use. Throws ScriptError.
void bind_statements(const Script& script, Catalog& catalog,
                     const std::map<std::string, std::string>& variables = {});

}  // namespace weir::plan
