#pragma once

#include <optional>
#include <string>

#include "base/script.hpp"
#include "formats/common/layout.hpp"
#include "functions/aggregate.hpp"

namespace weir::plan {

/// What SET has said so far. Each holds for the statements after it.
struct Settings {
  formats::Format key_format = formats::Format::kafka;
  std::optional<formats::Format> value_format;
  std::optional<bool> wraps_single_values;
  std::string topic_prefix;
  std::optional<int> partitions;
  std::optional<int> replicas;
  std::optional<std::string> offset_reset;
  bool preserves_case = false;
  functions::AggregateSettings aggregates;

  /// Without a value, goes back to the default. Gives a warning for a setting that only ksqlDB has.
  /// Throws ScriptError.
  std::optional<Warning> set(const std::string& name, const std::optional<std::string>& value, Span span);
};

}  // namespace weir::plan
