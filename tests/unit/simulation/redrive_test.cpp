#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "redrive/entry.hpp"
#include "simulation/trial.hpp"

namespace weir::simulation {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::uint64_t seeds = 12;
#else
constexpr std::uint64_t seeds = 100;
#endif

/// The copies are in a stage without state, the counts behind a repartition, and the sums in a stage with it.
constexpr const char* script = R"(
  CREATE STREAM a (k STRING KEY, v INT) WITH (KAFKA_TOPIC='a', VALUE_FORMAT='JSON');
  CREATE STREAM b (k STRING KEY, v INT) WITH (KAFKA_TOPIC='b', VALUE_FORMAT='JSON');
  CREATE STREAM first AS SELECT * FROM a;
  CREATE STREAM second AS SELECT * FROM a;
  CREATE TABLE sums AS SELECT k, SUM(v) total FROM b GROUP BY k;
  CREATE TABLE counts AS SELECT v % 2 parity, COUNT(*) n FROM b GROUP BY v % 2;)";

/// Input and entries with distinct numbers, and what they must come to.
class Story {
 public:
  Story(const runtime::Topology& topology, Random& random)
      : random_(random), partitions_(random.between(1, 3)) {
    workload.topics.assign(topology.topics.size(), {.count = partitions_});
    for (int run = 0; run < 4; ++run) {
      Instalment& instalment = workload.instalments.emplace_back();
      // Some runs have nothing to do but to take entries.
      for (int left = random.among({0, 20}); left > 0; --left) add_record(instalment);
      for (int left = run == 0 ? 0 : 20; left > 0; --left) add_entry(instalment);
      if (random.one_in(2)) instalment.ending = runtime::Ending::leave_open;
    }
    workload.instalments.back().ending = runtime::Ending::close;
  }

  Workload workload;
  /// How often each value is in each sink without state, and how many records the others have.
  std::map<std::string, int> counts;
  std::map<std::string, int> sums;

 private:
  Message next_message() {
    const std::string key = fmt::format("k{}", ++number_ % 5);
    return {.topic = random_.one_in(2) ? "a" : "b",
            .partition = runtime::partition_of_key(key, partitions_),
            .timestamp = 1000 + number_,
            .key = key,
            .value = fmt::format(R"({{"V":{}}})", number_)};
  }

  void expect(const Message& message, std::string_view step) {
    const auto reaches = [&](std::string_view query) { return step.size() == 1 || step == query; };
    if (step == "GONE") {
      ++counts["app-dead-letters"];
    } else if (message.topic == "a") {
      if (reaches("FIRST")) ++counts["FIRST " + *message.value];
      if (reaches("SECOND")) ++counts["SECOND " + *message.value];
    } else {
      if (reaches("COUNTS")) ++counts["COUNTS"];
      if (!reaches("SUMS")) return;
      ++counts["SUMS"];
      sums[*message.key] += number_;
    }
  }

  void add_record(Instalment& instalment) {
    const Message& message = instalment.messages.emplace_back(next_message());
    expect(message, message.topic);
  }

  void add_entry(Instalment& instalment) {
    const Message message = next_message();
    const std::string step = message.topic == "a"
                                 ? random_.among<std::string>({"A", "FIRST", "SECOND", "GONE"})
                                 : random_.among<std::string>({"B", "SUMS", "COUNTS"});
    const Record record{.topic = message.topic,
                        .partition = message.partition,
                        .timestamp = message.timestamp,
                        .key = message.key};
    instalment.entries.push_back({.timestamp = message.timestamp,
                                  .key = redrive::entry_key({.record = record, .query = step}),
                                  .value = message.value});
    expect(message, step);
  }

  Random& random_;
  std::int32_t partitions_;
  int number_ = 0;
};

TEST(Simulation, EachRedrivenRecordReachesItsStepOnce) {
  const runtime::Pipeline pipeline =
      runtime::Pipeline::compile({.name = "redrive", .text = script}, {.group = "app"});
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Random random(Random(seed).next());
    const Story story(pipeline.topology(), random);
    const Result result = simulate(pipeline, story.workload, draw_conditions(random, Misorder::none));

    std::map<std::string, int> counts;
    std::map<std::string, int> sums;
    for (const Message& message : result.output) {
      const std::string& value = message.value.value();
      const bool is_copy = message.topic == "FIRST" || message.topic == "SECOND";
      ++counts[is_copy ? message.topic + " " + value : message.topic];
      if (message.topic == "SUMS") sums[message.key.value()] = std::stoi(value.substr(value.find(':') + 1));
    }
    EXPECT_EQ(counts, story.counts);
    EXPECT_EQ(sums, story.sums);
    for (const runtime::StepCounts& step : result.totals.steps)
      EXPECT_EQ(step.in, step.out + step.filtered + step.dead_letter_count());
  }
}

}  // namespace
}  // namespace weir::simulation
