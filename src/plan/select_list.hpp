#pragma once

#include <optional>
#include <vector>

#include "plan/scope.hpp"

namespace weir::plan {

/// One column of a query's result.
struct Selected {
  Field field;
  expr::Labelled expression;
  Span span;
  /// Which part of the key this is: of GROUP BY or PARTITION BY if there is one, else of the source's.
  std::optional<std::size_t> key;
  /// It can be computed for a record with a null value.
  bool reads_only_keys = false;
  /// It is ROWVALUE and nothing more.
  bool is_untouched_value = false;
  /// A star put this part of the key here, so its name may be a reserved one: PARTITION BY ROWTIME.
  bool is_key_of_star = false;
};

/// The columns of one key.
inline constexpr std::size_t max_key_parts = 100;

struct SelectList {
  std::vector<Selected> columns;
  /// How the script would write each part of the key.
  std::vector<std::string> key_parts;
  /// PARTITION BY asks for another key than the source's.
  bool rekeys = false;
};

/// Expands stars, compiles the items, finds the key among them and names those without an alias as
/// ksqlDB does. With `adds_key`, parts of the key that the items lack are added. Throws ScriptError.
SelectList bind_select_list(const sql::Select& select, Scope& scope, bool adds_key, Catalog& catalog);

}  // namespace weir::plan
