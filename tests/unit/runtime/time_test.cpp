#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/driver.hpp"
#include "state/storage.hpp"

namespace weir::testing {
namespace {

using runtime::Reading;

std::int64_t now = 0;

/// A windowed count over a new key: two tasks that read, and one or two after the repartition.
class Rig {
 public:
  /// `from` may stand for the stream `s`, with state in the tasks that read.
  explicit Rig(const std::string& properties = "", const std::string& from = "s")
      : pipeline_(compile(std::string("CREATE STREAM s (") + (from == "s" ? "" : "k STRING KEY, ") +
                          "g STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'" + properties +
                          "); CREATE TABLE c AS SELECT g, COUNT(*) AS n FROM " + from +
                          " WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY g EMIT FINAL;")) {
    now = 1'000'000;
    const std::size_t topics = pipeline_.topology().topics.size();
    wiring_.topics.resize(topics);
    wiring_.placement = pipeline_.place(std::vector(topics, runtime::Partitioning{.count = 2}));
    wiring_.wall_clock = [] { return now; };
    for (const std::int32_t partition : {0, 1}) {
      shards_.push_back(storage_->open_scratch());
      reader_shards_.push_back(storage_->open_scratch());
      readers_.push_back(pipeline_.make_task(0, partition, wiring_, std::array{reader_shards_.back().get()}));
    }
    restart_counters();
  }

  void restart_counters() {
    for (const auto& counter : counters_) counter->write_down();
    counters_.clear();
    for (const std::int32_t partition : {0, 1})
      counters_.push_back(pipeline_.make_task(1, partition, wiring_, std::array{shards_[partition].get()}));
  }

  void read(std::int32_t partition, std::int64_t time) {
    const Record record{
        .topic = "in", .partition = partition, .timestamp = time, .key = "k", .value = R"({"g":"d1"})"};
    EXPECT_TRUE(readers_[partition]->process(0, record, out_));
    deliver();
  }

  /// The given readers are alive and caught up.
  void wait(int seconds, const std::vector<std::int32_t>& alive = {0, 1}) {
    for (int second = 0; second <= seconds; ++second) {
      if (second > 0) now += 1000;
      for (const std::int32_t partition : alive)
        readers_[partition]->tick(std::array{Reading::caught_up}, out_);
      deliver();
      for (const auto& counter : counters_) counter->tick(std::array{Reading::caught_up}, out_);
      deliver();
    }
  }

  bool feed_counter(std::string_view value) {
    const bool goes_on = counters_[0]->process(repartition(), {.topic = "r", .value = value}, out_);
    deliver();
    return goes_on;
  }

  Lines results;
  Lines letters;
  Lines sent;

 private:
  [[nodiscard]] runtime::TopicId repartition() const { return wiring_.placement.stages[1].inputs.front(); }

  void deliver() {
    for (std::size_t i = 0;; ++i) {
      for (const auto* tasks : {&readers_, &counters_}) {
        for (const auto& task : *tasks) {
          while (task->is_busy()) EXPECT_TRUE(task->work(out_));
        }
      }
      if (i == out_.records.size()) break;
      const runtime::OutputRecord record = out_.records[i];
      if (record.topic == repartition()) {
        sent.emplace_back(*record.value);
        EXPECT_TRUE(counters_[*record.partition]->process(record.topic,
                                                          {.timestamp = now, .value = record.value}, out_));
      } else {
        (pipeline_.topology().topics[record.topic].is_sink ? results : letters).emplace_back(*record.value);
      }
    }
    out_.clear();
  }

  runtime::Pipeline pipeline_;
  runtime::Wiring wiring_;
  std::unique_ptr<state::Storage> storage_ = state::open_in_memory(state::make_memory_disk(), 1 << 20);
  std::vector<std::unique_ptr<state::Shard>> shards_;
  std::vector<std::unique_ptr<state::Shard>> reader_shards_;
  std::vector<std::unique_ptr<runtime::Task>> readers_;
  std::vector<std::unique_ptr<runtime::Task>> counters_;
  runtime::Output out_;
};

const Lines one = {R"({"N":1})"};
const Lines two = {R"({"N":2})"};

TEST(Watermark, FollowsTheSlowestTaskUpstream) {
  Rig rig;
  rig.read(0, 1000);
  rig.read(0, 3'600'000);
  rig.read(1, 2000);
  EXPECT_EQ(rig.results, Lines());
  rig.read(1, 10'000);
  EXPECT_EQ(rig.results, two);
  EXPECT_EQ(rig.letters, Lines());
}

TEST(Watermark, AQuietTaskStopsHoldingTheOthersAfterTenSeconds) {
  Rig rig;
  rig.read(0, 1000);
  rig.read(0, 20'000);
  rig.wait(9);
  EXPECT_EQ(rig.results, Lines());
  rig.wait(3);
  EXPECT_EQ(rig.results, one);
}

TEST(Watermark, AQuietTaskWithAnIdleTimeoutHoldsTheOthersWhileItOwesAMatch) {
  Rig rig(
      ", IDLE_TIMEOUT='10 SECONDS'",
      "s MATCH_RECOGNIZE (PARTITION BY k MEASURES a.g AS g PATTERN (a NOT FOLLOWED BY b) WITHIN 1 MINUTE)");
  rig.read(0, 1000);
  rig.read(1, 3'600'000);
  rig.wait(90);
  EXPECT_EQ(rig.letters, Lines());
  EXPECT_EQ(rig.results, (Lines{one.front(), one.front()}));
}

TEST(Watermark, ATaskThatDiedWhileIdleHoldsThemAgain) {
  Rig rig;
  rig.read(0, 1000);
  rig.wait(30);
  rig.read(0, 20'000);
  rig.wait(60, {0});
  rig.read(1, 2000);
  rig.wait(12);
  EXPECT_EQ(rig.results, two);
}

TEST(Watermark, SurvivesARestart) {
  Rig rig;
  rig.read(0, 20'000);
  rig.read(1, 20'000);
  rig.restart_counters();
  rig.read(0, 1000);
  ASSERT_EQ(rig.letters.size(), 1U);
  EXPECT_TRUE(rig.letters[0].contains("the record is 10,001 ms late")) << rig.letters[0];
}

TEST(Watermark, TheLastWindowClosesOnlyWithAnIdleTimeout) {
  for (const bool has_timeout : {false, true}) {
    Rig rig(has_timeout ? ", IDLE_TIMEOUT='5 SECONDS'" : "");
    rig.read(0, 1000);
    rig.read(0, 4000);
    rig.wait(5);
    EXPECT_EQ(rig.results, Lines());
    rig.restart_counters();
    rig.wait(25);
    EXPECT_EQ(rig.results, has_timeout ? two : Lines());
  }
}

TEST(Watermark, TimeStandsStillWhileATaskUpstreamIsDown) {
  Rig rig(", IDLE_TIMEOUT='5 SECONDS'");
  rig.read(0, 1000);
  rig.wait(2);
  rig.wait(60, {0});
  EXPECT_EQ(rig.results, Lines());
}

TEST(Watermark, ARecordFromTheFarFutureMakesNoOtherLate) {
  Rig rig(", MAX_FUTURE_SKEW='1 HOUR'");
  for (const std::int64_t time : {4'102'444'800'000L, 1000L, 10'000L}) {
    rig.read(0, time);
    rig.read(1, time);
  }
  EXPECT_EQ(rig.results, two);
  ASSERT_EQ(rig.letters.size(), 2U);
  EXPECT_TRUE(rig.letters[0].contains(R"("stage":"time")"));
}

TEST(RepartitionTopic, HasStableBytes) {
  using namespace std::string_literals;
  Rig rig;
  rig.read(1, 300);
  rig.wait(0, {1});
  EXPECT_EQ(rig.sent[0], "\xf7\x01\x01\x21\xe2\x01\x2c\xe2\x01\x2c\x00\x22in\x21\x20\x20\x20\x22"s + "d1");
  EXPECT_EQ(rig.sent[1], "\xf7\x01\x00\x21\xe2\x01\x2c\x01\x20"s);
}

TEST(RepartitionTopic, WhatWeirDidNotWriteIsADeadLetter) {
  Rig rig;
  rig.read(0, 300);
  const std::string row = rig.sent[0];
  for (std::size_t size = 0; size < row.size(); ++size) EXPECT_TRUE(rig.feed_counter(row.substr(0, size)));
  EXPECT_TRUE(rig.feed_counter(R"({"g":"x"})"));
  EXPECT_EQ(rig.letters.size(), row.size() + 1);
  EXPECT_THROW(rig.feed_counter("\xf7\x02"), RunError);
}

}  // namespace
}  // namespace weir::testing
