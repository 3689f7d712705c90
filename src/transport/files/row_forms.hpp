#pragma once

#include <cstddef>
#include <expected>
#include <set>
#include <string>
#include <utility>

#include "base/limits.hpp"
#include "base/record.hpp"
#include "json/value.hpp"

namespace weir::files {

/// The forms that the dead letters in one replay may name.
inline constexpr std::size_t max_replayed_forms = 1000;
inline constexpr std::size_t max_replayed_form_bytes = 64 * limits::mib;

/// Keeps one of each RowForm for the length of a run, so that its address stands for it.
class RowForms {
 public:
  const RowForm* keep(RowForm form) { return &*forms_.insert(std::move(form)).first; }

  /// From the "row_form" of a dead letter. The error says what is wrong with it.
  std::expected<const RowForm*, std::string> read(json::Value description);

 private:
  std::set<RowForm> forms_;
  std::size_t replayed_forms_ = 0;
  std::size_t replayed_bytes_ = 0;
};

}  // namespace weir::files
