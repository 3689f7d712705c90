#include "transport/commit/ledger.hpp"

#include <gtest/gtest.h>

#include <random>

namespace weir::commit {
namespace {

class NoConsole final : public runtime::Console {
 public:
  void show(std::span<const runtime::ConsoleRow> /*rows*/) override {}
  [[nodiscard]] bool satisfied() const override { return false; }
};

/// A transactional broker whose next commit goes as it is told.
class Broker final : public Committer {
 public:
  enum class Fate : std::uint8_t { succeeds, refused, request_lost, reply_lost };

  bool prepare() override { return true; }
  bool send(std::span<const runtime::OutputRecord> records) override {
    for (const runtime::OutputRecord& record : records) open_.push_back(*record.timestamp);
    return true;
  }
  Outcome commit(const Offsets& sent) override {
    ++commits;
    if (fate == Fate::succeeds || fate == Fate::reply_lost) {
      output.insert(output.end(), open_.begin(), open_.end());
      for (const auto& [partition, position] : sent) offsets[partition] = position;
    }
    abort();
    if (fate == Fate::succeeds) return Outcome::committed;
    return fate == Fate::refused ? Outcome::failed : Outcome::unknown;
  }
  [[nodiscard]] std::int64_t end_of(runtime::TopicId /*changelog*/,
                                    std::int32_t /*partition*/) const override {
    return std::ssize(output);
  }
  void abort() override { open_.clear(); }

  Fate fate = Fate::succeeds;
  int commits = 0;
  std::vector<std::int64_t> output;
  Offsets offsets;

 private:
  std::vector<std::int64_t> open_;
};

class LedgerTest : public testing::Test {
 protected:
  LedgerTest() { recover(); }

  bool recover() {
    const bool settled = ledger.settle(broker.offsets);
    ledger.restart(broker.offsets, broker.offsets.empty() ? Offsets{{partition, {}}} : Offsets{});
    return settled;
  }

  /// Copies the next record, whose offset stands for it in the output.
  void process(std::size_t bytes = 1) {
    Cursor& cursor = ledger.cursor(partition);
    runtime::Output output;
    output.records.push_back({.timestamp = cursor.next()});
    output.tally.records = 1;
    cursor.pass_record(cursor.next(), 7);
    ledger.add(output, bytes);
  }

  const Partition partition{"t", 0};
  NoConsole console;
  runtime::Run run{{}, console};
  Broker broker;
  Ledger ledger{broker, run, "me"};
};

TEST_F(LedgerTest, OutputAndCountsAreExactWhateverBecomesOfCommits) {
  constexpr std::int64_t records = 2'000;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  while (std::ssize(broker.output) < records || !ledger.in_step()) {
    if (!ledger.in_step()) {
      ASSERT_TRUE(recover());
    }
    for (auto n = random() % 5; n > 0 && ledger.cursor(partition).next() < records; --n) process();
    broker.fate = static_cast<Broker::Fate>(random() % 4);
    if (random() % 10 == 0) ledger.roll_back();
    ledger.commit();
  }
  for (std::int64_t i = 0; i < records; ++i) ASSERT_EQ(broker.output[i], i);
  EXPECT_EQ(run.totals().records, records);
}

TEST_F(LedgerTest, AStartIsCommittedOnceAndIdlenessNever) {
  EXPECT_TRUE(ledger.commit());
  EXPECT_TRUE(ledger.commit());
  EXPECT_EQ(broker.commits, 1);
  EXPECT_EQ(broker.offsets.at(partition).offset, 0);
}

TEST_F(LedgerTest, SkippingMarkersDropsTheLeaderEpoch) {
  process();
  ledger.cursor(partition).skip_to(1);
  ledger.commit();
  EXPECT_EQ(broker.offsets.at(partition).leader_epoch, 7);
  ledger.cursor(partition).skip_to(2);
  ledger.commit();
  EXPECT_EQ(broker.offsets.at(partition).offset, 2);
  EXPECT_EQ(broker.offsets.at(partition).leader_epoch, Position::unknown_epoch);
}

TEST_F(LedgerTest, AnotherOwnersCommitOfTheSameOffsetIsNotCounted) {
  process();
  broker.fate = Broker::Fate::request_lost;
  EXPECT_FALSE(ledger.commit());
  EXPECT_EQ(ledger.in_doubt(), Partitions{partition});
  broker.offsets[partition] = {.offset = 1, .stamp = "weir:other:1"};
  EXPECT_FALSE(recover());
  EXPECT_EQ(run.totals().records, 0U);
}

TEST_F(LedgerTest, ATouchedOffsetIsCommittedAgainWithItsMark) {
  ledger.commit();
  ledger.cursor(partition).touch();
  ledger.cursor(partition).mark(":ended");
  ledger.commit();
  EXPECT_EQ(broker.commits, 2);
  EXPECT_EQ(broker.offsets.at(partition).stamp, "weir:me:2:ended");
}

TEST_F(LedgerTest, ALostCommitOfAnOffsetThatDidNotMoveIsKnownToBeLost) {
  ledger.commit();
  ledger.cursor(partition).touch();
  broker.fate = Broker::Fate::request_lost;
  EXPECT_FALSE(ledger.commit());
  EXPECT_TRUE(recover());
}

TEST_F(LedgerTest, CommitsShrinkAfterAFailureAndGrowBack) {
  process(Ledger::largest_commit_bytes);
  EXPECT_EQ(ledger.room(), 0U);
  broker.fate = Broker::Fate::refused;
  ledger.commit();
  recover();
  EXPECT_EQ(ledger.room(), Ledger::largest_commit_bytes / 2);
  broker.fate = Broker::Fate::succeeds;
  for (int i = 0; i < 10; ++i) {
    process(ledger.room());
    ledger.commit();
  }
  EXPECT_EQ(ledger.room(), Ledger::largest_commit_bytes);
}

}  // namespace
}  // namespace weir::commit
