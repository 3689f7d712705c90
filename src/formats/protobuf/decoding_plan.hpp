#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/common/coercion.hpp"
#include "formats/protobuf/model.hpp"
#include "formats/protobuf/wire.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

/// How a message is read into columns. Fields come in any order and any number of times, so one pass
/// over the bytes notes each in a cell, and a second over the columns makes values of the cells.
namespace weir::formats::protobuf {

struct MessagePlan;

/// How one value is made.
struct Reader {
  enum class Shape : std::uint8_t { scalar, record, well_known, array, map, mismatch };

  Shape shape = Shape::mismatch;
  Kind kind = Kind::int32;
  /// A uint64 is read as a DECIMAL.
  bool is_wide = false;
  Coercion coercion;
  /// The column's.
  Type type;
  const MessageField* written = nullptr;
  /// An enum's names: the reader's, then the writer's. Empty to give its number.
  std::vector<const Enum*> enums;
  std::string unknown_prefix;
  std::unique_ptr<MessagePlan> message;  ///< Of a record, a well-known message or a map's entry.
  std::unique_ptr<Reader> element;
};

/// What one pass saw of a field, or of a oneof.
struct Cell {
  Raw latest;
  std::uint32_t count = 0;
  /// The ends of its list of pieces. For a oneof, `first` is the cell of the member that is set.
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// The cell for fields that no column wants.
inline constexpr std::uint32_t no_cell = 0;

/// What to do at a field's tag.
struct Rule {
  static constexpr std::uint8_t bit(Wire wire) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(wire));
  }

  const MessageField* field = nullptr;
  std::uint32_t cell = no_cell;
  std::uint32_t oneof_cell = no_cell;
  std::uint8_t wires = UINT8_MAX;
  /// Whether each occurrence counts, as in a list or a message, or only the last.
  bool keeps_pieces = false;
};

struct Column {
  /// The field's, for faults.
  std::string name;
  std::size_t position = 0;
  std::uint32_t cell = no_cell;
  /// If absent, it is read as an empty message or as the field's default, and is not NULL.
  bool has_default = false;
  /// That default, once it is known.
  Value absent;
  Reader reader;
};

/// A STRUCT of the members of a oneof.
struct OneofColumn {
  std::size_t position = 0;
  std::size_t width = 0;
  std::vector<Column> members;
};

/// A column's type is finite, so no plan is within itself, and each can hold its own cells.
struct MessagePlan {
  /// By field number, as far as the numbers are small.
  std::vector<Rule> rules;
  /// The others, sorted by number.
  std::vector<Rule> far_rules;
  std::vector<Rule> required;
  std::vector<Column> columns;
  std::vector<OneofColumn> oneofs;
  std::vector<Cell> cells = std::vector<Cell>(1);
};

/// `skipped` is empty, or says for each column whether to leave it out.
std::unique_ptr<MessagePlan> plan_decoding(const Message& writer, const Message& reader,
                                           std::span<const Field> columns, const std::vector<bool>& skipped);

}  // namespace weir::formats::protobuf
