#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "redrive/entry.hpp"
#include "redrive/letter.hpp"
#include "runtime/local_state.hpp"
#include "runtime/local_tasks.hpp"

namespace weir::redrive {

using Lines = std::vector<std::string>;

inline runtime::Pipeline compile(const std::string& sql) {
  return runtime::Pipeline::compile({.name = "test.sql", .text = sql}, {.group = "app"});
}

/// A running script, whose dead letters go the whole way round: read back from their records, and through an
/// entry of the redrive topic.
class Bench {
 public:
  struct Result {
    /// "TOPIC value", for the sinks.
    Lines written;
    /// As lines of a record file.
    Lines letters;
    std::vector<std::size_t> letter_header_counts;
    std::size_t printed = 0;
    std::optional<std::string> failure;
  };

  explicit Bench(const std::string& sql, bool fail_on_error = false, runtime::TopicRules letter_rules = {})
      : pipeline_(compile(sql)),
        state_(pipeline_, std::nullopt),
        wiring_{.topics = std::vector<runtime::TopicWiring>(pipeline_.topology().topics.size()),
                .placement = runtime::LocalPartitions(pipeline_).place(),
                .fail_on_error = fail_on_error},
        tasks_(pipeline_, wiring_, state_.storage(), [](runtime::Output&) { return true; }) {
    for (std::size_t id = 0; id < wiring_.topics.size(); ++id) {
      if (pipeline_.topology().topics[id].takes_dead_letters) wiring_.topics[id].rules = letter_rules;
    }
  }

  [[nodiscard]] const runtime::Pipeline& pipeline() const { return pipeline_; }

  Result feed(const Record& record) {
    runtime::Output out;
    EXPECT_TRUE(tasks_.process(pipeline_.topology().find_topic(record.topic).value(), record, out));
    return gather(out);
  }
  Result feed(std::string_view value) {
    return feed({.topic = "in", .offset = next_offset_++, .key = "k", .value = value});
  }

  Result redrive(const std::string& line) {
    const Letter letter = letters_.of_line(line).value().value();
    const std::string key = entry_key(letter.next_attempt());
    const runtime::Redelivery again = entries_.read(key, letter.record.value).value();
    runtime::Output out;
    const bool goes_on =
        tasks_.redeliver(pipeline_.topology().find_topic(again.record.topic).value(), again, out);
    EXPECT_EQ(goes_on, !out.failure);
    return gather(out);
  }

 private:
  Result gather(const runtime::Output& out) {
    for (const runtime::StepCounts& step : out.tally.steps)
      EXPECT_EQ(step.in, step.out + step.filtered + step.dead_letter_count());
    Result result{.printed = out.console.size(), .failure = out.failure};
    for (const runtime::OutputRecord& record : out.records) {
      const runtime::Topic& topic = pipeline_.topology().topics[record.topic];
      if (!topic.takes_dead_letters) {
        result.written.push_back(topic.name + " " + std::string(record.value.value_or("null")));
        continue;
      }
      LetterReader reader;
      const Record carrier{.topic = topic.name,
                           .timestamp = record.timestamp.value_or(-5),
                           .key = record.key,
                           .value = record.value,
                           .headers = record.headers};
      result.letters.emplace_back(reader.of_record(carrier).value().json);
      result.letter_header_counts.push_back(record.headers.size());
    }
    return result;
  }

  LetterReader letters_;
  EntryReader entries_;
  runtime::Pipeline pipeline_;
  runtime::LocalState state_;
  runtime::Wiring wiring_;
  runtime::LocalTasks tasks_;
  std::int64_t next_offset_ = 0;
};

/// The text with its first `from` changed.
inline std::string edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace weir::redrive
