#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "base/record.hpp"
#include "json/parser.hpp"
#include "runtime/redelivery.hpp"
#include "transport/files/row_forms.hpp"

// An entry of a group's redrive topic. Its value is the record's, so no escaping makes it larger. Its key is
// JSON: the record's line of a record file without the payload, and `version`, `query`, `step`, `to` and
// `attempt`.

namespace weir::redrive {

std::string topic_of(std::string_view group);

std::string entry_key(const runtime::Redelivery& again);

/// The forms of rows last as long as this.
class EntryReader {
 public:
  /// Empty if it is no entry. The result lasts until the next call, and no longer than the bytes given.
  /// Throws RunError at an entry of a later version.
  [[nodiscard]] std::optional<runtime::Redelivery> read(std::string_view key, Bytes value);

 private:
  json::Parser parser_;
  files::RowForms forms_;
  Arena arena_;
};

}  // namespace weir::redrive
