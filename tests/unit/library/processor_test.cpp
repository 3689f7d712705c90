#include "weir/processor.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "library/fixtures.hpp"

namespace {

using namespace std::chrono_literals;
using fixtures::errors_of;
using fixtures::is_refused;
using Processor = weir::Processor<std::string, std::string, std::string>;
using OnEvent = std::function<void(const std::string&, const std::string&, Processor&)>;
using OnTimer = std::function<void(const std::string&, weir::Timestamp, Processor&)>;
using Texts = std::vector<std::string>;
using Results = std::vector<weir::Record<std::string, std::string>>;

struct Basket {
  std::vector<std::string> items;
};
WEIR_FIELDS(Basket, items)

weir::Timestamp at(std::int64_t seconds) { return weir::Timestamp(std::chrono::seconds(seconds)); }

/// Carries out each value as a command, and shows the key's state.
void obey(const std::string& key, const std::string& command, Processor& processor) {
  const std::string argument = command.substr(command.find(' ') + 1);
  if (command.starts_with("add")) processor.put(key, processor.get(key).value_or("") + argument);
  if (command.starts_with("set")) processor.set_timer(key, at(std::stoll(argument)));
  if (command.starts_with("cancel")) processor.cancel_timer(key, at(std::stoll(argument)));
  if (command == "erase") processor.erase(key);
  if (command == "show") processor.emit(processor.get(key).value_or("nothing"));
}

void ring(const std::string& /*key*/, weir::Timestamp /*time*/, Processor& processor) {
  processor.emit("ring");
}

/// A later step refuses the value "bad".
weir::App app_for(OnEvent on_event, OnTimer on_timer, const weir::SourceOptions& options = {}) {
  weir::App app("test");
  app.stream<std::string, std::string>("in", options)
      .process<std::string, std::string>("notes", std::move(on_event), std::move(on_timer))
      .filter([](const std::string& value) {
        if (value == "bad") throw std::runtime_error(value);
        return true;
      })
      .to("out");
  return app;
}

Results results(weir::TestDriver& driver) { return driver.read<std::string, std::string>("out"); }
Texts values(weir::TestDriver& driver) { return driver.read_values<std::string>("out"); }

weir::App app_with(const Texts& stores) {
  weir::App app("test");
  const auto in = app.stream<std::string, std::string>("in");
  int sinks = 0;
  for (const std::string& store : stores)
    in.process<std::string, std::string>(store, obey).to("out" + std::to_string(++sinks));
  return app;
}

TEST(Processor, KeepsAStateForEachKey) {
  weir::TestDriver driver(app_for(obey, ring));
  for (const char* command : {"show", "add x", "add y", "show"}) driver.push("in", "a", command);
  driver.push("in", "b", "show");
  for (const char* command : {"erase", "erase", "show"}) driver.push("in", "a", command);
  EXPECT_EQ(results(driver), (Results{{"a", "nothing"}, {"a", "xy"}, {"b", "nothing"}, {"a", "nothing"}}));
}

TEST(Processor, HoldsAStructEmitsSeveralValuesAndMeetsNullValuesIfTheyAreOptional) {
  weir::App app("test");
  app.stream<std::int64_t, std::optional<std::string>>("in")
      .process<Basket, std::string>("baskets",
                                    [](std::int64_t key, const auto& item, auto& processor) {
                                      Basket basket = processor.get(key).value_or(Basket());
                                      if (item) {
                                        basket.items.push_back(*item);
                                        processor.put(key, basket);
                                        return;
                                      }
                                      for (const std::string& held : basket.items) processor.emit(held);
                                    })
      .to("out");
  weir::TestDriver driver(app);
  driver.push("in", std::int64_t{7}, "tea");
  driver.push("in", std::int64_t{7}, "jam");
  driver.push("in", std::int64_t{7}, std::nullopt);
  EXPECT_EQ(values(driver), (Texts{"tea", "jam"}));
}

TEST(Processor, ANullKeyIsADeadLetterAndANullValueIsPassedOver) {
  weir::TestDriver driver(app_for(obey, ring));
  driver.push({.topic = "in", .value = "show"});
  driver.push({.topic = "in", .key = "a"});
  EXPECT_EQ(values(driver), Texts());
  EXPECT_EQ(errors_of(driver), Texts{"key: the processor needs a key, and the key is NULL"});
}

TEST(Processor, AStreamWithoutKeysHasOneState) {
  weir::App app("test");
  app.stream<std::string>("in")
      .process<int, int>(
          "total",
          [](weir::NoKey all, const std::string& /*value*/, auto& processor) {
            processor.put(all, processor.get(all).value_or(0) + 1);
            processor.set_timer(all, at(5));
          },
          [](weir::NoKey all, weir::Timestamp /*time*/, auto& processor) {
            processor.emit(processor.get(all).value());
          })
      .to("out");
  weir::TestDriver driver(app);
  driver.push({.topic = "in", .key = "a", .value = "x"});
  driver.push({.topic = "in", .key = "b", .value = "x"});
  driver.close();
  EXPECT_EQ(driver.read_values<int>("out"), std::vector{2});
}

TEST(Processor, KnowsTheRecordAndTheWatermark) {
  std::vector<std::int64_t> offsets;
  std::vector<weir::Timestamp> times;
  const auto note = [&](const std::string& key, const auto& /*cause*/, Processor& processor) {
    offsets.push_back(processor.metadata().offset);
    times.insert(times.end(), {processor.metadata().timestamp, processor.watermark()});
    if (offsets.back() >= 0) processor.set_timer(key, at(50));
  };
  weir::TestDriver driver(app_for(note, note, {.allowed_lateness = 2s}));
  driver.push("in", "a", "x", at(10));
  driver.push("in", "a", "x", at(3));
  driver.close();
  EXPECT_EQ(offsets, (std::vector<std::int64_t>{0, 1, -1}));
  EXPECT_EQ(times, (std::vector{at(10), at(8), at(3), at(8), at(50), weir::Timestamp::max()}));
}

TEST(Processor, TimersFireOnceInOrderAndBeforeTheEventThatMovesTime) {
  weir::TestDriver driver(app_for(obey, ring));
  for (const char* command : {"set 30", "set 10", "set 10", "set 15", "cancel 15", "cancel 16"})
    driver.push("in", "a", command, at(1));
  driver.push("in", "b", "set 20", at(9));
  EXPECT_EQ(results(driver), Results());
  driver.push("in", "c", "show", at(20));
  EXPECT_EQ(results(driver),
            (Results{{"a", "ring", at(10)}, {"b", "ring", at(20)}, {"c", "nothing", at(20)}}));
  driver.push("in", "c", "set 5", at(21));
  EXPECT_EQ(results(driver), (Results{{"c", "ring", at(5)}}));
  driver.close();
  EXPECT_EQ(results(driver), (Results{{"a", "ring", at(30)}}));
}

TEST(Processor, AnEventWaitsForAllTheTimersThatAreDue) {
  constexpr std::size_t count = 3000;
  weir::TestDriver driver(app_for(obey, ring));
  for (std::size_t i = 0; i < count; ++i) driver.push("in", std::to_string(i), "set 10", at(1));
  driver.push("in", "last", "show", at(11), {{"trace", "7"}});
  const Results all = results(driver);
  ASSERT_EQ(all.size(), count + 1);
  EXPECT_EQ(all.back(), (Results::value_type{"last", "nothing", at(11), {}, {{"trace", "7"}}}));
}

TEST(Processor, TimersSetLaterTimersUntilTimeRunsToInfinity) {
  const auto again = [](const std::string& key, weir::Timestamp time, Processor& processor) {
    processor.emit("ring");
    processor.set_timer(key, time + 10s);
  };
  weir::TestDriver driver(app_for(obey, again, {.idle_timeout = 1s}));
  driver.push("in", "a", "set 10", at(0));
  driver.advance(25s);
  EXPECT_EQ(results(driver), (Results{{"a", "ring", at(10)}, {"a", "ring", at(20)}}));
  driver.close();
  EXPECT_EQ(results(driver), (Results{{"a", "ring", at(30)}}));
  EXPECT_EQ(errors_of(driver), Texts());
}

TEST(Processor, ATimerThatCannotBeSetIsADeadLetter) {
  const auto same = [](const std::string& key, weir::Timestamp time, Processor& processor) {
    processor.set_timer(key, time);
  };
  weir::TestDriver driver(app_for(obey, same));
  driver.push("in", "a", "set -1", at(0));
  driver.push("in", "a", "set 1", at(2));
  driver.close();
  EXPECT_EQ(
      errors_of(driver),
      (Texts{
          R"(expression: process("notes") failed: a timer's time must be from 0 to 2^62 ms, and -1000 is not)",
          R"(expression: a timer of process("notes") failed: the timer for 1000 sets one for 1000, which is no later)"}));

  weir::App app("test");
  app.stream<std::string, std::string>("in").process<std::string, std::string>("notes", obey).to("out");
  weir::TestDriver without_timers(app);
  without_timers.push("in", "a", "set 1");
  EXPECT_EQ(
      errors_of(without_timers),
      Texts{R"(expression: process("notes") failed: it sets a timer, and was given no function for timers)"});
}

/// Changes all that it can, and then fails by itself or in a later step.
void spoil(const std::string& key, bool throws, Processor& processor) {
  processor.put(key, "spoilt");
  processor.erase("other");
  processor.cancel_timer(key, at(20));
  processor.set_timer(key, at(30));
  processor.emit("lost");
  if (throws) throw std::runtime_error("oh no");
  processor.emit("bad");
}

void expect_no_trace(const weir::App& app, const std::string& command, const std::string& error) {
  weir::TestDriver driver(app);
  driver.push("in", "other", "add y", at(1));
  for (const std::string& each : Texts{"add x", "set 20", command}) driver.push("in", "a", each, at(1));
  driver.push("in", "a", "show", at(11));
  driver.push("in", "other", "show", at(11));
  driver.push("in", "a", "erase", at(40));
  driver.close();
  EXPECT_EQ(results(driver), (Results{{"a", "x", at(11)}, {"other", "y", at(11)}, {"a", "ring", at(20)}}));
  EXPECT_EQ(errors_of(driver), Texts{error});
}

TEST(Processor, AnEventThatFailsLeavesStateAndTimersAsTheyWere) {
  const weir::App app = app_for(
      [](const std::string& key, const std::string& command, Processor& processor) {
        if (command.starts_with("fail")) spoil(key, command == "fail here", processor);
        obey(key, command, processor);
      },
      ring);
  expect_no_trace(app, "fail here", R"(expression: process("notes") failed: oh no)");
  expect_no_trace(app, "fail later", "expression: filter failed: bad");
}

TEST(Processor, ATimerThatFailsLeavesStateAsItWasAndDoesNotComeBack) {
  const weir::App app = app_for(obey, [](const std::string& key, weir::Timestamp time, Processor& processor) {
    if (time < at(10)) spoil(key, time == at(5), processor);
    processor.emit("ring");
  });
  expect_no_trace(app, "set 5", R"(expression: a timer of process("notes") failed: oh no)");
  expect_no_trace(app, "set 6", "expression: filter failed: bad");
}

TEST(Processor, AnEntryTooLargeForTheChangelogIsADeadLetterEvenIfItIsCaught) {
  const auto grow = [](const std::string& key, const std::string& command, Processor& processor) {
    obey(key, command, processor);
    if (command != "add big") return;
    EXPECT_THROW(processor.put(key, std::string(std::size_t{33} << 20U, 'x')), std::length_error);
  };
  weir::TestDriver driver(app_for(grow, ring));
  for (const char* command : {"add x", "add big", "show"}) driver.push("in", "a", command);
  EXPECT_EQ(values(driver), Texts{"x"});
  const Texts all = errors_of(driver);
  ASSERT_EQ(all.size(), 1);
  EXPECT_TRUE(all[0].starts_with("produce: the state for this key would take")) << all[0];
}

TEST(Processor, AStoreNeedsAGoodNameOfItsOwn) {
  EXPECT_FALSE(is_refused(app_with({"a", "a-2", std::string(64, 'x')}), ""));
  EXPECT_TRUE(is_refused(app_with({"a", "b", "a"}), R"(two processors have a store named "a")"));
  for (const std::string& name : Texts{"", "two words", "a/b", std::string(65, 'x')})
    EXPECT_TRUE(is_refused(app_with({name}), "cannot be the name of a store")) << name;
}

}  // namespace
