#include "transport/files/routes.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "transport/files/route_gate.hpp"
#include "transport/files/source.hpp"

namespace weir::files {
namespace {

using runtime::RowSyntax;
using runtime::Topic;

runtime::Topology with_sink(RowSyntax syntax, bool is_router = false) {
  return {
      .topics = {Topic{.name = "values", .is_read = true, .literal_rows = {"1"}},
                 Topic{.name = "sink", .is_sink = true, .rows = {.syntax = syntax}, .is_router = is_router},
                 Topic{.name = "dead", .takes_dead_letters = true}}};
}

/// The extension for the sink's syntax, or the refusal.
std::string chosen(const runtime::Topology& topology, std::vector<TopicFile> outputs) {
  try {
    const RowStyle style = *Routes::plan({.outputs = std::move(outputs)}, topology).styles[1];
    return style.extension() + (style.delimiter == '\t' ? " with tabs" : "");
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(Routes, ChooseASyntaxByNameAndThenByFormat) {
  struct Case {
    RowSyntax usual;
    std::vector<TopicFile> outputs;
    std::string result;
  };
  const std::vector<Case> cases = {
      {RowSyntax::avro, {}, ".avro"},
      {RowSyntax::avro, {{"sink", "-"}}, ".jsonl"},
      {RowSyntax::avro, {{"sink", "a.CSV.gz"}}, ".csv"},
      {RowSyntax::json, {{"sink", "a.tsv"}}, ".csv with tabs"},
      {RowSyntax::csv, {{"sink", "a.txt"}}, ".csv"},
      {RowSyntax::csv, {{"sink", "-"}}, ".csv"},
      {RowSyntax::csv, {{"sink", "-"}, {"dead", "-"}}, ".jsonl"},
      {RowSyntax::text, {{"sink", "a.csv"}}, ".txt"},
      {RowSyntax::json, {{"dead", "a.csv"}}, R"(cannot write "dead" to a.csv as CSV: dead letters are JSON)"},
      {RowSyntax::json, {{"eu", "a.csv"}}, ".csv"},
      {RowSyntax::json, {{"eu", "a.csv"}, {"us", "b.avro"}}, "a.csv and b.avro need different syntaxes"},
      {RowSyntax::json, {{"eu", "a"}, {"eu", "b"}}, R"(--output names the topic "eu" twice)"},
  };
  for (const Case& test : cases) {
    const std::string result = chosen(with_sink(test.usual, true), test.outputs);
    EXPECT_EQ(result.substr(0, result.find(", but")), test.result);
  }

  runtime::Topology nested = with_sink(RowSyntax::csv);
  nested.topics[1].rows.as_csv = std::unexpected("TAGS is an ARRAY");
  EXPECT_EQ(chosen(nested, {}), ".jsonl");
  EXPECT_TRUE(chosen(nested, {{"sink", "a.csv"}}).ends_with("as CSV: TAGS is an ARRAY"));
  EXPECT_TRUE(chosen(nested, {{"eu", "a.csv"}}).ends_with("which the script does not write"));
  EXPECT_THROW(Routes::plan({.inputs = {{"values", "a"}}}, nested), UsageError);
}

TEST(RouteGate, KeepsRoutedTopicsOffOtherFilesAndWithinTheLimit) {
  const runtime::Topology topology = with_sink(RowSyntax::json, true);
  const Routes routes = Routes::plan({.outputs = {{"sink", "out/taken.jsonl"}}}, topology);
  const OverwriteGuard guard(routes.outputs, topology, {}, {});
  RouteGate gate(routes, guard);
  EXPECT_TRUE(gate.open(1, "taken").error_or("").contains(R"(is also the output for "sink")"));
  for (std::size_t i = 0; i < limits::routed_topics; ++i) ASSERT_TRUE(gate.open(1, std::to_string(i)));
  EXPECT_TRUE(gate.open(1, "more").error_or("").contains("1,000 topics"));
  EXPECT_TRUE(gate.open(1, "0"));
}

/// Gives each text as a batch, and each of its characters as a record. "!" is rejected.
class Characters final : public Source {
 public:
  Characters(runtime::TopicId topic, std::vector<std::string> batches)
      : topic_(topic), batches_(std::move(batches)) {}

  bool read(Batch& batch) override {
    batch.entries.clear();
    batch.rejections.clear();
    if (next_ == batches_.size()) return false;
    batch.chunk.buffer.assign(batches_[next_++]);
    const std::string_view text = batch.chunk.buffer.text();
    for (std::size_t i = 0; i < text.size(); ++i) {
      batch.entries.push_back({.topic = topic_, .record = {.value = text.substr(i, 1)}});
      if (text[i] == '!') batch.rejections.push_back({.entry = i});
    }
    return true;
  }
  [[nodiscard]] bool interrupted() const override { return false; }

 private:
  runtime::TopicId topic_;
  std::vector<std::string> batches_;
  std::size_t next_ = 0;
};

class DigitClock final : public runtime::EventClock {
 public:
  std::optional<std::int64_t> time_of(const Record& record) override {
    return record.value == "?" ? std::nullopt : std::optional<std::int64_t>(record.value->front() - '0');
  }
};

TEST(MergedSource, TakesTheEarliestAndKeepsEachFilesOrder) {
  std::vector<TimedSource> inputs;
  const auto add = [&](std::vector<std::string> batches, std::unique_ptr<runtime::EventClock> clock) {
    inputs.push_back({.source = std::make_unique<Characters>(static_cast<runtime::TopicId>(inputs.size()),
                                                             std::move(batches)),
                      .clock = std::move(clock)});
  };
  add({"14", "", "2!9"}, std::make_unique<DigitClock>());
  add({"1?3", "4", "5"}, std::make_unique<DigitClock>());
  add({"8"}, nullptr);
  const std::unique_ptr<Source> merged = merge_by_time(std::move(inputs));

  std::string order;
  for (Batch batch; merged->read(batch);) {
    for (const Batch::Entry& entry : batch.entries)
      order += "abc"[entry.topic] + std::string(*entry.record.value) + " ";
    for (const Batch::Rejection& rejection : batch.rejections) {
      EXPECT_EQ(batch.entries[rejection.entry].record.value, "!");
      order += "rejected ";
    }
  }
  EXPECT_EQ(order, "c8 a1 b1 b? b3 a4 a2 a! b4 rejected b5 a9 ");
}

}  // namespace
}  // namespace weir::files
