#pragma once

#include "plan/catalog.hpp"
#include "plan/properties.hpp"

/// What the WITH clause says of any stream, declared or a result. All throw ScriptError.
namespace weir::plan {

void apply_topics(const Properties& properties, const Settings& settings, Stream& stream);

DeadLetterChoices dead_letter_choices(const Properties& properties);

/// What the clause leaves out stays as it is.
void apply_time_rules(const Properties& properties, TimeRules& time);

/// Absent for a stream.
std::optional<TableRules> table_rules(const Properties& properties, bool is_table);

/// The last step, once a stream's topics, formats and columns are known.
void finish_stream(const Properties& properties, Catalog& catalog, Stream& stream);

}  // namespace weir::plan
