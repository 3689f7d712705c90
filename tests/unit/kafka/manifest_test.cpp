#include "transport/kafka/manifest.hpp"

#include <gtest/gtest.h>

#include "transport/kafka/changes.hpp"

namespace weir::kafka {
namespace {

QueryRecord counts() {
  return {.id = "one",
          .signature = "first: \"a\"\nsecond: b\n",
          .changelogs = QueryRecord::Topics{{"g-Q-changelog", 4}},
          .repartitions = QueryRecord::Topics{{"g-Q-repartition", 4}},
          .sources = QueryRecord::Topics{{"in", 4}, {"more", 2}}};
}

void add(Manifest& manifest, const ManifestEntry& entry) {
  manifest.take(entry.key, entry.value ? Bytes(*entry.value) : std::nullopt);
}

/// The exit status and the message.
std::string verdict(const QueryRecord& wanted) {
  try {
    check_record({.brokers = "b:1", .group = "g"}, "Q", counts(), wanted);
  } catch (const UsageError& error) {
    return std::string("2 ") + error.what();
  } catch (const RunError& error) {
    return std::string("1 ") + error.what();
  }
  return "fits";
}

TEST(Manifest, ReadsAndWritesVersionOne) {
  const std::string stored =
      R"({"version":1,"id":"one","signature":"first: \"a\"\nsecond: b\n","changelogs":{"g-Q-changelog":4},)"
      R"("repartitions":{"g-Q-repartition":4},"sources":{"in":4,"more":2},"senders":{}})";
  EXPECT_EQ(ManifestEntry::query("Q", counts()).value, stored);
  Manifest manifest;
  manifest.take("query/Q", stored);
  manifest.take("group", R"({"version":1,"state":"closing"})");
  ASSERT_TRUE(manifest.is_established("Q"));
  EXPECT_EQ(*manifest.find("Q"), counts());
  EXPECT_EQ(manifest.state(), GroupState::closing);
}

TEST(Manifest, TheFirstClaimWinsAndALateOneChangesNothing) {
  QueryRecord rival = counts();
  rival.signature = "other\n";
  Manifest manifest;
  add(manifest, ManifestEntry::claim("Q", counts()));
  add(manifest, ManifestEntry::claim("Q", rival));
  EXPECT_FALSE(manifest.is_established("Q"));
  EXPECT_EQ(*manifest.find("Q"), counts());

  add(manifest, ManifestEntry::query("Q", counts()));
  add(manifest, ManifestEntry::no_claim("Q"));
  add(manifest, ManifestEntry::claim("Q", rival));
  EXPECT_EQ(*manifest.find("Q"), counts());
  EXPECT_EQ(manifest.names(), std::vector<std::string>{"Q"});

  add(manifest, ManifestEntry::no_claim("Q"));
  add(manifest, ManifestEntry::no_query("Q"));
  EXPECT_EQ(manifest.find("Q"), nullptr);
  EXPECT_TRUE(manifest.deleted().contains("Q"));
}

TEST(Manifest, WhatItCannotReadIsAFlawUntilItIsDeleted) {
  for (
      const char* text :
      {"", "[]", "{", R"({"version":"1"})", R"({"version":1})",
       R"({"version":1,"id":"","signature":"","changelogs":{"t":0},"repartitions":{},"sources":{},"senders":{}})"}) {
    Manifest manifest;
    manifest.take("query/Q", text);
    EXPECT_EQ(manifest.flaws().at("query/Q"), Manifest::Flaw::foreign) << text;
    manifest.take("query/Q", std::nullopt);
    EXPECT_TRUE(manifest.flaws().empty());
  }
  Manifest manifest;
  manifest.take("anything", R"({"version":2})");
  EXPECT_EQ(manifest.flaws().at("anything"), Manifest::Flaw::newer);
}

TEST(Changes, NameTheFirstThingThatDiffers) {
  QueryRecord wanted = counts();
  wanted.id = "two";
  wanted.sources.erase("more");
  EXPECT_EQ(verdict(wanted), "fits");

  wanted.senders["g-Q-repartition"] = 1;
  EXPECT_TRUE(verdict(wanted).contains("is now [rows from 1 partition in topic g-Q-repartition"))
      << verdict(wanted);
  wanted.senders.clear();
  wanted.repartitions.clear();
  EXPECT_TRUE(verdict(wanted).ends_with("of topic g-Q-repartition] is now nothing")) << verdict(wanted);
  wanted.sources["in"] = 6;
  EXPECT_TRUE(verdict(wanted).starts_with("1 the partition count of topic \"in\" has changed from 4 to 6"));
  wanted.signature = "first: \"a\"\nsecond: c\nthird: d\n";
  EXPECT_TRUE(verdict(wanted).starts_with("2 query Q"));
  EXPECT_TRUE(verdict(wanted).ends_with("what was [second: b] is now [second: c]"));
}

TEST(Changes, TheWayOutCanBePastedIntoAShell) {
  EXPECT_EQ(reset_command({.brokers = "a:1,b:2", .group = "g"}, "it's $new"),
            R"(weir reset --brokers a:1,b:2 --group g --query 'it'\''s $new')");
}

}  // namespace
}  // namespace weir::kafka
