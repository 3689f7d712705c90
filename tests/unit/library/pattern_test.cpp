#include "weir/pattern.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "library/fixtures.hpp"

namespace {

using namespace std::chrono_literals;
using Pattern = weir::Pattern<std::string>;
using Match = weir::Match<std::string>;
using Texts = std::vector<std::string>;

struct Reading {
  int degrees = 0;
};
WEIR_FIELDS(Reading, degrees)

weir::Timestamp at(int seconds) { return weir::Timestamp(std::chrono::seconds(seconds)); }

// An event is a letter and its time in seconds, such as "a12".
auto is(char letter) {
  return [letter](const std::string& event) {
    if (event.front() == '!') throw std::runtime_error("no such letter");
    return event.front() == letter;
  };
}
Pattern where(char letter) { return weir::where<std::string>(is(letter)); }

bool rises(const std::string& event, const std::string& previous) {
  if (event.front() == '?') throw std::runtime_error("cannot compare");
  return event.front() > previous.front();
}

/// Each match is its steps' events, such as "a1|b2b3".
weir::App app_for(const Pattern& pattern, std::size_t steps, const weir::SourceOptions& options = {}) {
  weir::App app("test");
  app.stream<std::string, std::string>("in", options)
      .match(pattern,
             [steps](const Match& match) {
               std::string text = match.timed_out() ? "timeout " : "";
               for (std::size_t step = 0; step < steps; ++step) {
                 if (step > 0) text += '|';
                 for (const std::string& event : match.all(step)) text += event;
               }
               return text;
             })
      .to("out");
  return app;
}

void push(weir::TestDriver& driver, const Texts& events, const std::string& key = "k") {
  for (const std::string& event : events) driver.push("in", key, event, at(std::stoi(event.substr(1))));
}

Texts matches(const Pattern& pattern, std::size_t steps, const Texts& events) {
  weir::TestDriver driver(app_for(pattern, steps));
  push(driver, events);
  driver.close();
  EXPECT_TRUE(driver.dead_letters().empty());
  return driver.read_values<std::string>("out");
}

TEST(Pattern, FindsAHighReadingFollowedByALowOneForEachKey) {
  weir::App app("test");
  const auto drop = weir::where<Reading>([](const Reading& reading) {
                      return reading.degrees > 50;
                    }).followed_by([](const auto& reading) {
                        return reading.degrees < 20;
                      }).within(5min);
  app.stream<std::string, Reading>("in")
      .match(drop,
             [](const std::string& sensor, const weir::Match<Reading>& match) {
               return sensor + ' ' + std::to_string(match.first(0).degrees - match.last(1).degrees);
             })
      .to("out");
  weir::TestDriver driver(app);
  driver.push("in", "one", Reading{.degrees = 60}, at(0));
  driver.push("in", "two", Reading{.degrees = 70}, at(1));
  driver.push("in", "one", Reading{.degrees = 30}, at(2));
  driver.push("in", "one", Reading{.degrees = 10}, at(299));
  driver.push("in", "two", Reading{.degrees = 10}, at(301));
  using Drops = std::vector<weir::Record<std::string, std::string>>;
  EXPECT_EQ((driver.read<std::string, std::string>("out")), (Drops{{"one", "one 50", at(299)}}));
}

TEST(Pattern, NextAllowsNoEventBetween) {
  EXPECT_EQ(matches(where('a').next(is('b')), 2, {"a1", "x2", "b3", "a4", "b5"}), Texts{"a4|b5"});
}

TEST(Pattern, NotFollowedByGuardsTheGap) {
  EXPECT_EQ(matches(where('a').not_followed_by(is('n')).not_followed_by(is('m')).followed_by(is('b')), 4,
                    {"a1", "n2", "b3", "a4", "m5", "b6", "a7", "x8", "b9"}),
            Texts{"a7|||b9"});
}

TEST(Pattern, NotFollowedByAtTheEndWaitsForTheTime) {
  weir::TestDriver driver(app_for(where('a').not_followed_by(is('n')).within(10s), 1));
  push(driver, {"a1", "n2", "a3", "x12"});
  EXPECT_TRUE(driver.read("out").empty());
  push(driver, {"x13"}, "other");
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"a3"});
}

TEST(Pattern, RepeatsTheLastStep) {
  const Texts events = {"a1", "b2", "b3", "b4", "x5", "b6"};
  const Pattern two = where('a').followed_by(is('b'));
  EXPECT_EQ(matches(two.times(2), 2, events), Texts{"a1|b2b3"});
  EXPECT_EQ(matches(two.times(4), 2, events), Texts());
  EXPECT_EQ(matches(two.times(1, 2), 2, events), Texts{"a1|b2b3"});
  EXPECT_EQ(matches(two.one_or_more(), 2, events), Texts{"a1|b2b3b4"});
  EXPECT_EQ(matches(two.one_or_more().reluctant(), 2, events), Texts{"a1|b2"});
  EXPECT_EQ(matches(two.times(0, 2).reluctant(), 2, events), Texts{"a1|"});
  EXPECT_EQ(matches(two.times(4).optional(), 2, events), Texts{"a1|"});
}

TEST(Pattern, AnOptionalStepThatIsLeftOutPassesOverNothing) {
  const Pattern maybe = where('a').followed_by(is('b')).optional().within(10s);
  EXPECT_EQ(matches(maybe, 2, {"a1", "a2", "a20", "x21", "b22"}), (Texts{"a1|", "a2|", "a20|b22"}));
  EXPECT_EQ(matches(maybe.followed_by(is('c')), 3, {"a1", "c2", "c3", "a20", "b21", "c22"}),
            (Texts{"a1||c2", "a20|b21|c22"}));
  EXPECT_EQ(matches(where('a').optional().next(is('b')), 2, {"b1", "a2", "b3"}), (Texts{"|b1", "a2|b3"}));
}

TEST(Pattern, CollectsALongRun) {
  constexpr std::size_t count = 5000;
  std::string expected;
  for (std::size_t i = 0; i < count; ++i) expected += "a1";
  EXPECT_EQ(matches(where('a').one_or_more(), 1, Texts(count, "a1")), Texts{expected});
}

TEST(Pattern, MatchesOverlapOnlyIfAsked) {
  const Pattern pair = where('a').times(2);
  EXPECT_EQ(matches(pair, 1, {"a1", "a2", "a3", "a4"}), (Texts{"a1a2", "a3a4"}));
  EXPECT_EQ(matches(pair.overlapping(), 1, {"a1", "a2", "a3"}), (Texts{"a1a2", "a2a3"}));
}

TEST(Pattern, ATimeoutHasTheTimeOfItsDeadline) {
  weir::TestDriver driver(
      app_for(where('a').followed_by(is('b')).within(10s).with_timeouts(), 2, {.idle_timeout = 1s}));
  push(driver, {"a1", "b2", "a3"});
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"a1|b2"});
  driver.advance(1min);
  using Results = std::vector<weir::Record<std::string, std::string>>;
  EXPECT_EQ((driver.read<std::string, std::string>("out")), (Results{{"k", "timeout a3|", at(13)}}));
}

TEST(Pattern, PreviousIsTheMatchsEventBefore) {
  EXPECT_EQ(matches(weir::where<std::string>(rises).times(3), 1, {"z1", "b2", "c3", "d4"}), Texts{"b2c3d4"});
  EXPECT_EQ(matches(where('m').followed_by(rises), 2, {"m1", "b2", "c3", "n4"}), Texts{"m1|n4"});
  EXPECT_EQ(matches(where('m').not_followed_by(rises).within(10s), 1, {"m1", "n2", "m20", "b21", "c22"}),
            Texts{"m20"});
}

TEST(Pattern, TakesEventsInTheOrderOfTime) {
  weir::TestDriver driver(app_for(where('a').next(is('b')), 2, {.allowed_lateness = 5s}));
  push(driver, {"b12", "a11", "x20", "a14"});
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"a11|b12"});
  const std::vector<weir::DeadLetter> letters = driver.dead_letters();
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0].stage, "late");
}

TEST(Pattern, AnEventWhoseConditionThrowsLeavesNoTrace) {
  weir::TestDriver driver(app_for(where('a').next(is('b')), 2));
  push(driver, {"a1", "!2", "b3"});
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"a1|b3"});
  const std::vector<weir::DeadLetter> letters = driver.dead_letters();
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0].error, "a pattern's condition failed: no such letter");
  EXPECT_EQ(letters[0].payload, "!2");
}

TEST(Pattern, AComparisonThatThrowsIsFalseAndADeadLetter) {
  weir::TestDriver driver(app_for(where('a').followed_by(rises), 2));
  push(driver, {"a1", "?2", "a3", "b4"});
  driver.close();
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"a1|b4"});
  const std::vector<weir::DeadLetter> letters = driver.dead_letters();
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0].stage, "expression");
  EXPECT_EQ(letters[0].error, "the condition of step 1 failed: cannot compare");
  EXPECT_EQ(letters[0].offset, 1);
}

TEST(Pattern, AMatchWhoseFunctionThrowsIsADeadLetterAndTheKeyGoesOn) {
  weir::App app("test");
  app.stream<std::string, std::string>("in")
      .match(where('a').next(is('b')).optional(), [](const Match& match) { return match.first(1); })
      .to("out");
  weir::TestDriver driver(app);
  push(driver, {"a1", "a2", "b3"});
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"b3"});
  const std::vector<weir::DeadLetter> letters = driver.dead_letters();
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0].error, "match failed: step 1 took no event");
  EXPECT_THROW((void)Match({{"a1"}}, false).all(1), std::out_of_range);
}

TEST(Pattern, ANullKeyIsADeadLetterAndANullValueIsPassedOver) {
  weir::TestDriver driver(app_for(where('a').next(is('b')), 2));
  push(driver, {"a1"});
  driver.push({.topic = "in", .value = "b2", .timestamp = at(2)});
  driver.push({.topic = "in", .key = "k", .timestamp = at(3)});
  push(driver, {"b4"});
  EXPECT_EQ(driver.read_values<std::string>("out"), Texts{"a1|b4"});
  const std::vector<weir::DeadLetter> letters = driver.dead_letters();
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0].stage, "key");
}

TEST(Pattern, AStreamWithoutKeysIsOneSequence) {
  weir::App app("test");
  app.stream<std::string>("in")
      .match(where('a').next(is('b')), [](const Match& match) { return match.first(0) + match.first(1); })
      .to("out");
  weir::TestDriver driver(app);
  driver.push({.topic = "in", .key = "one", .value = "a1", .timestamp = at(1)});
  driver.push({.topic = "in", .key = "two", .value = "b2", .timestamp = at(2)});
  EXPECT_EQ(driver.read("out"), (std::vector<weir::Message>{{"out", std::nullopt, "a1b2", at(2)}}));
}

TEST(Pattern, MatchesWindowsAndItsMatchesAreCounted) {
  weir::App app("test");
  const auto grows = [](std::int64_t count, std::int64_t previous) { return count > previous; };
  app.stream<std::string, std::string>("in")
      .group_by_key()
      .windowed_by(weir::tumbling(10s).final_results())
      .count()
      .to_stream()
      .match(weir::where<std::int64_t>(grows).times(2).overlapping().within(1min),
             [](const auto& match) { return match.last(0); })
      .group_by_key()
      .count()
      .to("out");
  weir::TestDriver driver(app);
  push(driver, {"a1", "a11", "a12", "a21", "a22", "a23", "a31"});
  driver.close();
  EXPECT_EQ(driver.read_values<std::int64_t>("out"), (std::vector<std::int64_t>{1, 2}));
  EXPECT_TRUE(driver.dead_letters().empty());
}

TEST(Pattern, IsRefusedIfItCannotWork) {
  const Pattern a = where('a');
  const auto expect_refusal = [](const Pattern& pattern, const std::string& words) {
    EXPECT_TRUE(fixtures::is_refused(app_for(pattern, 1), words)) << words;
  };
  expect_refusal(a.not_followed_by(is('n')), "ends in not_followed_by() needs within()");
  expect_refusal(a.not_followed_by(is('n')).next(is('b')), "step 2 is a next() after not_followed_by()");
  expect_refusal(a.not_followed_by(is('n')).times(2).within(1s), "step 1 is a not_followed_by()");
  expect_refusal(a.with_timeouts(), "with_timeouts() needs within()");
  expect_refusal(a.within(0s), "within() must be more than 0");
  expect_refusal(a.within(weir::Duration::max()), "100,000 days");
  expect_refusal(a.times(0), "step 0 cannot come from 0 to 0 times");
  expect_refusal(a.times(3, 2), "from 3 to 2 times");
  expect_refusal(a.times(-1, 2), "from -1 to 2 times");
  expect_refusal(a.times(2).reluctant(), "step 0 is reluctant()");
  expect_refusal(a.optional().next(is('b')).times(0, 2), "every step of the pattern is optional");
  expect_refusal(a.optional().followed_by(is('b')), "step 1 may have nothing to follow");
  expect_refusal(a.times(2'000'000'000), "more steps than the limit of 100,000");
  Pattern longest = a;
  for (int step = 1; step < 256; ++step) longest = longest.next(is('a'));
  EXPECT_EQ(matches(longest, 1, Texts(256, "a1")), Texts{"a1"});
  expect_refusal(longest.next(is('a')), "more steps than the limit of 256");
}

}  // namespace
