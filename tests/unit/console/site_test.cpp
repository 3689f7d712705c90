#include "console/site.hpp"

#include <gtest/gtest.h>

#include "console/limits.hpp"
#include "transport/commit/ledger.hpp"

namespace weir::console {
namespace {

using runtime::Monitor;

struct Silent final : runtime::Console {
  void show(std::span<const runtime::ConsoleRow> /*rows*/) override {}
  [[nodiscard]] bool satisfied() const override { return false; }
};

struct Scripted final : commit::Committer {
  bool prepare() override { return true; }
  bool send(std::span<const runtime::OutputRecord> /*records*/) override { return true; }
  commit::Outcome commit(const commit::Offsets& given) override {
    offsets = given;
    return outcome;
  }
  [[nodiscard]] std::int64_t end_of(runtime::TopicId /*changelog*/,
                                    std::int32_t /*partition*/) const override {
    return 0;
  }
  void abort() override {}

  commit::Outcome outcome = commit::Outcome::committed;
  commit::Offsets offsets;
};

class SiteTest : public testing::Test {
 public:
  std::string get(std::string_view target) { return site.answer({.target = target}).body; }

  runtime::Pipeline pipeline = runtime::Pipeline::compile(
      {.text = "CREATE STREAM s (a STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'); /* ; */\n"
               "CREATE STREAM q AS SELECT a FROM s -- ;\nWHERE a <> 'it''s;'; SELECT * FROM q EMIT CHANGES;"},
      {.group = "app"});
  Silent console;
  Monitor monitor;
  runtime::Run run{{}, console, &monitor};
  Site site{{}, graph_of(pipeline), pipeline, run};
};

TEST_F(SiteTest, AQueryHasItsWholeStatement) {
  const Graph graph = graph_of(pipeline);
  const auto query = std::ranges::find(graph.nodes, Graph::Node::Kind::query, &Graph::Node::kind);
  EXPECT_EQ(query->sql, "/* ; */\nCREATE STREAM q AS SELECT a FROM s -- ;\nWHERE a <> 'it''s;';");
}

TEST_F(SiteTest, ReadinessFollowsTheWorkersAndLivenessDoesNot) {
  const auto expect = [&](std::string_view word, Code code) {
    EXPECT_EQ(get("/readyz"), std::string(word) + '\n');
    EXPECT_EQ(site.answer({.target = "/readyz"}).code, code) << word;
    EXPECT_EQ(site.answer({.target = "/healthz"}).code, Code::ok);
  };
  expect("starting", Code::unavailable);
  monitor.set_stage(Monitor::Stage::left_to_workers);
  Monitor::Post first(&monitor);
  expect("joining", Code::unavailable);
  first.publish({});
  expect("standby", Code::ok);
  first.publish({.inputs = {{}}});
  {
    Monitor::Post second(&monitor);
    second.publish({.restores = {{}}});
    expect("restoring", Code::unavailable);
  }
  expect("running", Code::ok);
  EXPECT_EQ(status_of(monitor.snapshot(), false, Monitor::Clock::now() + 2 * limits::silence),
            Status::stalled);
  monitor.set_kafka_in_reach(false);
  expect("unreachable", Code::unavailable);
  run.request_stop();
  expect("stopping", Code::unavailable);
}

TEST_F(SiteTest, ALetterShowsOnlyOnceItsCommitIsKnown) {
  const commit::Partition partition{"in", 0};
  Scripted committer;
  commit::Ledger ledger(committer, run, "test");
  const auto write = [&](std::string_view error) {
    ledger.restart({}, {{partition, {}}});
    runtime::Output output;
    output.letters.push_back({.error = error, .json = "{}"});
    ledger.add(output, 1);
    EXPECT_FALSE(get("/page/reasons").contains(error));
  };
  write("aborted");
  committer.outcome = commit::Outcome::failed;
  EXPECT_FALSE(ledger.commit());
  write("doubted");
  committer.outcome = commit::Outcome::unknown;
  EXPECT_FALSE(ledger.commit());
  EXPECT_EQ(get("/page/reasons"), "[]");
  EXPECT_TRUE(ledger.settle(committer.offsets));
  write("committed");
  committer.outcome = commit::Outcome::committed;
  EXPECT_TRUE(ledger.commit());

  const std::string reasons = get("/page/reasons");
  EXPECT_TRUE(reasons.contains("doubted") && reasons.contains("committed") && !reasons.contains("aborted"))
      << reasons;
  EXPECT_TRUE(get("/metrics").contains("\nweir_commit_duration_seconds_count 1\n"));
  EXPECT_TRUE(get("/metrics").contains("\nweir_commit_failures_total 2\n"));
}

}  // namespace
}  // namespace weir::console
