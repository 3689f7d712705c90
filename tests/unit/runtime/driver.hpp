#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "transport/memory/memory_transport.hpp"

namespace weir::testing {

using memory::Message;
using Lines = std::vector<std::string>;

inline runtime::Pipeline compile(const std::string& sql) {
  return runtime::Pipeline::compile({.name = "test.sql", .text = sql}, {.group = "app"});
}

/// Messages without keys on the topic "in".
inline std::vector<Message> values(std::initializer_list<std::optional<std::string>> list) {
  std::vector<Message> messages;
  for (const std::optional<std::string>& value : list) messages.push_back({.topic = "in", .value = value});
  return messages;
}

struct Outcome {
  std::vector<Message> output;
  Lines console;
  runtime::Tally totals;
  std::string failure;

  [[nodiscard]] std::vector<Message> on(std::string_view topic) const {
    std::vector<Message> found;
    for (const Message& message : output) {
      if (message.topic == topic) found.push_back(message);
    }
    return found;
  }

  [[nodiscard]] Lines values_on(std::string_view topic) const {
    Lines lines;
    for (const Message& message : on(topic)) lines.push_back(message.value.value_or("NULL"));
    return lines;
  }
};

struct Conditions {
  std::map<std::string, runtime::TopicRules> rules;
  bool fail_on_error = false;
};

inline Outcome run_once(const runtime::Pipeline& pipeline, const std::vector<Message>& input,
                        const Conditions& conditions, std::size_t batch_records) {
  struct Collector final : runtime::Console {
    void show(std::span<const runtime::ConsoleRow> rows) override {
      for (const runtime::ConsoleRow& row : rows) lines.emplace_back(row.json);
    }
    [[nodiscard]] bool satisfied() const override { return false; }
    Lines lines;
  };
  Collector console;
  runtime::Run run({.fail_on_error = conditions.fail_on_error}, console);
  memory::MemoryTransport transport(input, {.batch_records = batch_records, .rules = conditions.rules});
  std::string failure;
  try {
    transport.run(pipeline, run);
  } catch (const RunError& error) {
    failure = error.what();
  }
  return {.output = transport.output(), .console = console.lines, .totals = run.totals(), .failure = failure};
}

/// Runs a script, and holds it to two promises: counts add up, and batch size changes nothing.
inline Outcome run(const std::string& sql, const std::vector<Message>& input,
                   const Conditions& conditions = {}) {
  const runtime::Pipeline pipeline = compile(sql);
  Outcome outcome = run_once(pipeline, input, conditions, 1024);
  for (const runtime::StepCounts& step : outcome.totals.steps) {
    EXPECT_EQ(step.in, step.out + step.filtered + step.dead_letter_count());
  }
  for (const std::size_t batch_records : {1, 2}) {
    const Outcome other = run_once(pipeline, input, conditions, batch_records);
    EXPECT_TRUE(other.output == outcome.output && other.console == outcome.console)
        << "batches of " << batch_records;
  }
  return outcome;
}

}  // namespace weir::testing
