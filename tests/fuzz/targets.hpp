#pragma once

#include <string_view>

/// Each target takes any bytes, and says whether weir accepted them. weir's own errors and faults are
/// right answers. Any other exception is a finding, and so is a broken promise: see checks.hpp.
namespace weir::fuzz {

/// A script.
bool sql_target(std::string_view input);
/// An expression, which is compiled and evaluated. It may read the columns that expression.cpp lists.
bool expression_target(std::string_view input);

/// A schema, a zero byte, a reader's schema or nothing, a zero byte and a value.
bool avro_target(std::string_view input);
/// A value of seeds/avro/rich.avsc.
bool avro_data_target(std::string_view input);

/// An IDL, a zero byte and a value in the compact protocol.
bool thrift_target(std::string_view input);
/// A value of seeds/thrift/rich.thrift, which is read in both protocols.
bool thrift_data_target(std::string_view input);

/// A message of rich.proto.
bool protobuf_data_target(std::string_view input);

/// The delimiter; a digit each for the number of fields, the header's line and the first type; and a file.
bool csv_target(std::string_view input);

/// A schema, and then an instance on each line.
bool jsonschema_target(std::string_view input);

}  // namespace weir::fuzz
