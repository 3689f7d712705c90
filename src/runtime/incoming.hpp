#pragma once

#include "base/arena.hpp"
#include "base/record.hpp"
#include "formats/common/payload.hpp"

namespace weir::runtime {

/// What all the streams on one topic share while they read a record.
struct Incoming {
  formats::Payload key;
  formats::Payload value;
  Arena arena;

  void reset(const Record& record) {
    Bytes key_schema;
    Bytes value_schema;
    for (const Header& header : record.headers) {
      if (header.name == formats::key_schema_header) key_schema = header.value;
      if (header.name == formats::value_schema_header) value_schema = header.value;
    }
    key.reset(record.key.value_or(""), key_schema);
    value.reset(record.value.value_or(""), value_schema);
    arena.reset();
  }
};

}  // namespace weir::runtime
