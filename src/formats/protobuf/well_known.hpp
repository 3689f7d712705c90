#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "formats/protobuf/model.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

/// Messages that stand for one SQL value: wrappers, Timestamp, Date, TimeOfDay and Decimal.
namespace weir::formats::protobuf {

/// The fields of such a message, in its order.
using Parts = std::array<Value, 4>;

/// The columns that its parts are read and written as. A wrapper's is of the type `column`.
std::vector<Field> part_columns(const Message& message, const Type& column);

/// Neither is for a wrapper. They give NULL and false if there is no such value.
Value join_parts(Meaning meaning, const Parts& parts, Arena& arena);
bool split_into_parts(Meaning meaning, Value value, Parts& parts, Arena& arena);

/// What values there are, for messages: "a day of the years 1 to 9999".
std::string_view describe_range(Meaning meaning);

}  // namespace weir::formats::protobuf
