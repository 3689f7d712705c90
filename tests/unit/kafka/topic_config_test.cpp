#include "transport/kafka/topic_config.hpp"

#include <gtest/gtest.h>

#include <array>

namespace weir::kafka {
namespace {

constexpr const char* unlimited = "9223372036854775807";

TEST(TopicRules, FollowTheConfiguration) {
  const runtime::TopicRules rules = rules_of({{"max.message.bytes", "5000"},
                                              {"cleanup.policy", "compact,delete"},
                                              {"message.timestamp.after.max.ms", "60000"},
                                              {"message.timestamp.before.max.ms", unlimited}});
  EXPECT_EQ(rules.max_record_bytes, 4872U);
  EXPECT_TRUE(rules.needs_key);
  EXPECT_EQ(rules.max_millis_ahead, 59'000);
  EXPECT_EQ(rules.max_millis_behind, std::nullopt);
}

TEST(TopicRules, AnUnreadConfigurationStandsForKafkasDefaults) {
  const runtime::TopicRules rules = rules_of({});
  EXPECT_EQ(rules.max_record_bytes, 1'048'460U);
  EXPECT_FALSE(rules.needs_key);
  EXPECT_EQ(rules.max_millis_ahead, 3'599'000);
}

TEST(TopicRules, OlderBrokersHaveOneTimeLimitAndLogAppendTimeHasNone) {
  Properties config = {{"message.timestamp.difference.max.ms", "10000"}};
  EXPECT_EQ(rules_of(config).max_millis_ahead, 9'000);
  EXPECT_EQ(rules_of(config).max_millis_behind, 5'000);
  config["message.timestamp.type"] = "LogAppendTime";
  EXPECT_EQ(rules_of(config).max_millis_ahead, std::nullopt);
  EXPECT_EQ(rules_of(config).max_millis_behind, std::nullopt);
}

TEST(TopicRules, ABatchMustFitASegmentAndARequest) {
  EXPECT_EQ(max_batch_bytes({{"max.message.bytes", "9000000"}, {"segment.bytes", "2000000"}}), 2'000'000U);
  EXPECT_EQ(max_batch_bytes({{"max.message.bytes", "2147483647"}}), 96U * 1024 * 1024);
  EXPECT_EQ(rules_of({{"max.message.bytes", "0"}}).max_record_bytes, 0U);
}

TEST(NewTopics, TakeAnyRecordThatWeirReads) {
  const std::array upstream = {Properties{{"max.message.bytes", "1000"}}};
  EXPECT_GT(rules_of(config_for_new({.is_sink = true}, upstream)).max_record_bytes, 16U << 20U);
  EXPECT_TRUE(rules_of({{"compression.type", "gzip"}}).refuses_times_before_1970);
  EXPECT_FALSE(rules_of({{"compression.type", "producer"}}).refuses_times_before_1970);
}

TEST(NewTopics, TakeWhatTheLargestUpstreamTopicHolds) {
  const std::array<Properties, 2> upstream = {
      Properties{{"max.message.bytes", "1000"}},
      Properties{{"max.message.bytes", "3000000"}, {"message.timestamp.after.max.ms", "5"}}};
  const runtime::TopicRules sink = rules_of(config_for_new({.is_sink = true}, upstream));
  EXPECT_GE(sink.max_record_bytes, 3'000'000U);
  EXPECT_EQ(sink.max_millis_ahead, std::nullopt);
  EXPECT_GT(rules_of(config_for_new({.takes_dead_letters = true}, upstream)).max_record_bytes, 18'000'000U);
  EXPECT_TRUE(config_for_new({.is_read = true}, {}).empty());
}

TEST(NewTopics, KeepRecordsAsLongAsUpstreamButNoShorterThanTheDefault) {
  const auto inherited = [](const char* millis) {
    const std::array upstream = {Properties{{"retention.ms", millis}}};
    return find_number(config_for_new({.is_sink = true}, upstream), "retention.ms");
  };
  EXPECT_EQ(inherited("-1"), -1);
  EXPECT_EQ(inherited("31536000000"), 31'536'000'000);
  EXPECT_EQ(inherited("60000"), std::nullopt);
}

TEST(NewTopics, TablesAreCompactedAndWindowsOfACompactedSourceDoNotExpire) {
  EXPECT_EQ(required_policy({.is_sink = true}), std::nullopt);
  EXPECT_EQ(required_policy({.is_sink = true, .is_table = true}), "compact");
  const runtime::Topic windows{.is_sink = true, .is_table = true, .is_windowed = true};
  EXPECT_EQ(required_policy(windows), "compact,delete");
  const std::array upstream = {Properties{{"cleanup.policy", "compact"}, {"retention.ms", "604800000"}}};
  EXPECT_EQ(config_for_new(windows, upstream).at("retention.ms"), "-1");
}

TEST(InternalTopics, TakeMoreThanTheirSourcesAndLoseNothing) {
  using Role = runtime::Topic::Role;
  const std::array upstream = {Properties{{"max.message.bytes", "80000000"}, {"retention.ms", "1000"}}};
  const Properties config = config_for_new({.role = Role::repartition}, upstream);
  EXPECT_GT(max_batch_bytes(config), 80'000'000U);
  EXPECT_EQ(retention_of(config), std::nullopt);

  EXPECT_TRUE(keeps_enough(Role::changelog, {{"cleanup.policy", "compact"}}));
  EXPECT_FALSE(keeps_enough(Role::changelog, {{"cleanup.policy", "compact,delete"}}));
  EXPECT_TRUE(keeps_enough(Role::repartition, {{"cleanup.policy", "delete"}}));
  EXPECT_FALSE(keeps_enough(Role::repartition, {{"cleanup.policy", "compact,delete"}}));
}

}  // namespace
}  // namespace weir::kafka
