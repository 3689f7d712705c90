#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/layout.hpp"
#include "types/type.hpp"

namespace weir::infer {

struct Column {
  /// As the data spells it, and so are the fields of its type.
  std::string name;
  Type type;
  bool is_key = false;
  /// Why it is a STRING, where that may surprise.
  std::string doubt;
};

/// A stream, as inference found it.
struct Declaration {
  /// As a script would write it.
  std::string name;
  std::string topic;
  formats::Format format = formats::Format::json;
  std::vector<Column> columns;
  /// The position of the column that holds the event time.
  std::optional<std::size_t> time_column;
  /// Those after the topic and the value's format, each as `NAME=value`.
  std::vector<std::string> properties;
  /// What the data has and the stream lacks.
  std::vector<std::string> omissions;

  /// Adds a value column, or an omission if no script can name it.
  void add(Column column);
  /// Adds the fields of a STRUCT, or else one column for the bare value. The format must be set.
  void add_value(const Type& type);
  /// Adds the column `value`, which is all of a record's value. The format must be set.
  void add_bare_value(Type type, std::string doubt = {});

  /// A CREATE STREAM statement, a column a line. Ends with a newline.
  [[nodiscard]] std::string to_sql() const;
};

/// Whether a script can spell the name.
bool can_be_declared(const std::string& name);
/// Whether the name, without backticks, stands for a pseudo-column that no column can hide.
bool is_reserved(std::string_view name);

std::string in_backticks(std::string_view name);
std::string string_literal(std::string_view text);
/// A name that needs no quotes, from that of a file, a topic or a type.
std::string stream_name_from(std::string_view text);

}  // namespace weir::infer
