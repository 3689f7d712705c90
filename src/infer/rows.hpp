#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/fault.hpp"
#include "base/record.hpp"
#include "infer/declaration.hpp"
#include "infer/shape.hpp"

namespace weir::infer {

/// Takes the path of a field, as in `user->name`.
using FieldListener = std::function<void(const std::string& path)>;

/// Learns columns from rows of one syntax.
class Rows {
 public:
  virtual ~Rows() = default;

  /// A malformed row teaches nothing, and gives its fault. Throws RunError beyond a limit.
  virtual Verdict add(std::string_view row, std::int64_t line) = 0;
  /// Call it after the last row, and before what follows.
  virtual void settle() {}

  /// Sets the value's format and adds its columns.
  virtual void declare(Times times, Declaration& stream) const = 0;
  [[nodiscard]] virtual std::string json_schema() const = 0;

  /// For a row that was not added: finds what a decoder would change or pass over without a word.
  /// A value that would change is a fault, and a field that has no column goes to the listener.
  virtual Verdict check(std::string_view row, const FieldListener& on_new_field) = 0;
};

/// The fault that Rows::check() gives.
Fault changed_number(std::string_view path, const Shape& shape, std::string_view number);

std::unique_ptr<Rows> make_json_rows();

/// A file may have numbers as a spreadsheet shows them; a topic may not.
enum class CsvOrigin : std::uint8_t { file, topic };
/// Throws RunError if the header has too many columns.
std::unique_ptr<Rows> make_csv_rows(const RowForm& form, CsvOrigin origin);

/// The columns are those of the form's schema. Throws UsageError if that is wrong.
std::unique_ptr<Rows> make_avro_rows(const RowForm& form);

}  // namespace weir::infer
