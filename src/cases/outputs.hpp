#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/case_registry.hpp"
#include "cases/compare.hpp"
#include "runtime/pipeline.hpp"
#include "transport/memory/memory_transport.hpp"

namespace weir::cases {

/// What the topics hold after a run.
struct Topics {
  std::vector<memory::Message> fed;
  std::vector<memory::Message> written;
};

/// How the topics differ from a case's `outputs` and `emptyTopics`. Throws UsageError.
std::vector<std::string> compare_outputs(const Datum& body, const Topics& topics,
                                         const runtime::Pipeline& pipeline, CaseRegistry& schemas,
                                         Comparison comparison);

/// Why a record was dead-lettered, in either form of letter.
struct DeadLetter {
  std::string error;
  std::string stage;
  std::string query;
  std::string topic;
  std::string offset;
  /// The value of a letter in JSON. Empty for one that keeps the original.
  std::optional<Datum> json;
};

/// Empty if the message is not one.
std::optional<DeadLetter> as_dead_letter(const memory::Message& message, const runtime::Topology& topology);

}  // namespace weir::cases
