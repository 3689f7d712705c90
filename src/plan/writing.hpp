#pragma once

#include <vector>

#include "plan/plan.hpp"
#include "plan/properties.hpp"

/// Streams as the targets of queries.
namespace weir::plan {

/// A result has its own names, whatever spelling a schema gave the source's.
Field without_spellings(Field field);
/// For 'weir.preserve.case'.
Field spelled_as_declared(Field field);

/// Moves the columns that TOPIC_COLUMN and HEADERS_COLUMN name out of the value. Throws ScriptError.
void take_routing_columns(const Properties& properties, Stream& stream);

/// Fills Stream::writing from the finished layouts. A schema that is already there stays.
void prepare_writing(bool preserves_case, Stream& stream);

/// Before a query writes to the stream. Throws ScriptError, at `span`, if nothing may or can.
void open_for_writing(Stream& stream, Span span);

/// The columns of the rows that are written to it.
std::vector<Field> written_columns(const Stream& stream);

}  // namespace weir::plan
