// What patterns and processors look like to a transport, which the public API does not show.
#define WEIR_INSIDE_LIBRARY

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/topic_name.hpp"
#include "library/compile.hpp"
#include "runtime/placement.hpp"
#include "weir/app.hpp"

namespace weir::library {
namespace {

using namespace std::chrono_literals;

struct Price {
  int net = 0;
  int tax = 0;
};
WEIR_FIELDS(Price, net, tax)

struct SwappedPrice : Price {};
WEIR_FIELDS(SwappedPrice, tax, net)

bool any(int /*event*/) { return true; }
bool rises(int event, int previous) { return event > previous; }

runtime::Pipeline compiled(const v1::App& app) { return compile(detail::Graph::of(app), {}); }

template <class K>
runtime::Pipeline with_pattern(const v1::Pattern<int>& pattern) {
  v1::App app("test");
  app.stream<K, int>("in")
      .match(pattern, [](const v1::Match<int>& match) { return match.first(0); })
      .to("out");
  return compiled(app);
}

template <class K, class State>
runtime::Pipeline with_store(const std::string& store, const std::string& name = "test") {
  v1::App app(name);
  app.stream<K, int>("in")
      .template process<State, int>(store, [](const K& /*key*/, int /*value*/, auto& /*processor*/) {})
      .to("out");
  return compiled(app);
}

std::string signature(const runtime::Pipeline& pipeline) {
  return pipeline.topology().stateful_queries.front().signature;
}

/// The internal topics that are in use when the input has several partitions.
std::vector<std::string> internal_topics(const runtime::Pipeline& pipeline) {
  const runtime::Topology& topology = pipeline.topology();
  const runtime::Placement placement =
      pipeline.place(std::vector(topology.topics.size(), runtime::Partitioning{.count = 3}));
  std::vector<std::string> names;
  for (const runtime::TopicId id : topology.stateful_queries.front().internal_topics) {
    if (placement.partitions[id] > 0) names.push_back(topology.topics[id].name);
  }
  return names;
}

TEST(StepIdentity, ChangesWithAPatternsShapeAndBound) {
  const v1::Pattern<int> one = v1::where<int>(any).within(1s);
  const v1::Pattern<int> two = one.next(any);
  const std::array patterns = {one,
                               two,
                               one.next(rises),
                               one.followed_by(any),
                               one.not_followed_by(any),
                               one.times(2).next(any),
                               two.times(2),
                               two.times(2, 3),
                               two.one_or_more(),
                               two.one_or_more().reluctant(),
                               two.optional(),
                               two.within(2s),
                               two.with_timeouts(),
                               two.overlapping()};
  std::set<std::string> signatures;
  for (const v1::Pattern<int>& pattern : patterns) signatures.insert(signature(with_pattern<int>(pattern)));
  EXPECT_EQ(signatures.size(), patterns.size());
  EXPECT_TRUE(
      signatures.contains(signature(with_pattern<int>(one.next([](int event) { return event > 0; })))));
}

TEST(StepIdentity, ChangesWithAStoresTypes) {
  const std::string first = signature(with_store<int, int>("totals"));
  EXPECT_EQ(signature(with_store<int, int>("totals")), first);
  EXPECT_NE(signature(with_store<int, std::string>("totals")), first);
  EXPECT_NE(signature(with_store<v1::NoKey, int>("totals")), first);
}

TEST(StepIdentity, ChangesWithTheOrderOfWhatIsAggregated) {
  const auto of = []<class V>(const V& /*kind*/) {
    v1::App app("test");
    app.stream<int, V>("in")
        .group_by_key()
        .aggregate(0, [](int sum, const V& price) { return sum + price.net; })
        .to("out");
    return signature(compiled(app));
  };
  EXPECT_NE(of(Price()), of(SwappedPrice()));
}

TEST(StepIdentity, EventsMoveWhenANewWindowReplacesThatOfTheirKeys) {
  v1::App app("test");
  app.stream<std::string, int>("in", {.with = {{"WINDOW_TYPE", "SESSION"}}})
      .group_by_key()
      .windowed_by(v1::tumbling(1h))
      .count()
      .to_stream()
      .group_by_key()
      .windowed_by(v1::tumbling(24h))
      .count()
      .to("out");
  // The first count leaves them placed by the key alone.
  EXPECT_EQ(internal_topics(compiled(app)),
            (std::vector<std::string>{"test-out-aggregate-repartition", "test-out-aggregate-changelog",
                                      "test-out-aggregate-2-changelog"}));
}

TEST(StepIdentity, AChangelogHasItsStoresName) {
  EXPECT_EQ(internal_topics(with_store<int, int>("totals")),
            std::vector<std::string>{"test-out-totals-store-changelog"});
  const runtime::Pipeline longest = with_store<int, int>(std::string(64, 's'), std::string(230, 'a'));
  for (const runtime::Topic& topic : longest.topology().topics) EXPECT_TRUE(is_valid_topic_name(topic.name));
}

TEST(StepIdentity, OnlyEventsWithoutKeysMoveToOnePartition) {
  using Names = std::vector<std::string>;
  const v1::Pattern<int> pattern = v1::where<int>(any).within(1s);
  EXPECT_EQ(internal_topics(with_pattern<int>(pattern)), Names{"test-out-pattern-changelog"});
  EXPECT_EQ(internal_topics(with_pattern<v1::NoKey>(pattern)),
            (Names{"test-out-pattern-repartition", "test-out-pattern-changelog"}));
}

}  // namespace
}  // namespace weir::library
