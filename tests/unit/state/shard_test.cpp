#include "state/shard.hpp"

#include <gtest/gtest.h>

#include <memory>

#include "state/memory_disk.hpp"
#include "state/storage.hpp"
#include "state/support.hpp"
#include "state/undo.hpp"

namespace weir::state {
namespace {

using namespace std::string_literals;

class Shards : public testing::Test {
 protected:
  Changelog on_disk() {
    Changelog all;
    disk->scan("", "\xff", [&](std::string_view key, std::string_view value) {
      all.emplace_back(key, value);
      return true;
    });
    return all;
  }

  /// Takes the shard's data from under it, so that only what is in memory can be read.
  void empty_disk() {
    const auto batch = disk->new_batch();
    batch->erase_range("n", "o");
    batch->write();
  }

  void reopen() {
    shard.reset();
    storage = open_in_memory(disk, mebibyte);
    shard = storage->open("q", 2);
  }

  std::shared_ptr<MemoryDisk> disk = make_memory_disk();
  std::unique_ptr<Storage> storage = open_in_memory(disk, mebibyte);
  std::unique_ptr<Shard> shard = storage->open("q", 2);
};

TEST_F(Shards, ChangelogRecordsKeepTheirBytesAndDeletionsComeLast) {
  shard->put("gone", "x", never);
  shard->save({});
  shard->erase("gone");
  shard->put("", "v", never);
  shard->put("key", "value", 0x0102);
  shard->put_item("li", "k", "", -2);
  const Changelog expected = {{"\1", "\1\x7f\xff\xff\xff\xff\xff\xff\xffv"},
                              {"\1key", "\1\0\0\0\0\0\0\1\2value"s},
                              {"\2\0\0\0\2lik"s, "\1\xff\xff\xff\xff\xff\xff\xff\xfe"},
                              {"\1gone", std::nullopt}};
  EXPECT_EQ(changes_of(*shard), expected);
}

TEST_F(Shards, TheDiskKeepsItsBytes) {
  shard->put("k", "v", 5);
  shard->save({.offset = 7, .log_id = "id", .saved_at = 3});
  const Changelog expected = {{"n\0\0\0\0\1k"s, "\1\0\0\0\0\0\0\0\5v"s},
                              {"n\0\0\0\0\3\x80\0\0\0\0\0\0\5\1k"s, ""},
                              {"r\0\0\0\2q"s,
                               "\0\0\0\0\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0\3"
                               "\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\2id"s},
                              {"v", "\0\0\0\1"s}};
  EXPECT_EQ(on_disk(), expected);

  reopen();
  ASSERT_TRUE(shard->checkpoint());
  EXPECT_EQ(shard->checkpoint()->offset, 7);
  EXPECT_EQ(shard->checkpoint()->log_id, "id");
  EXPECT_EQ(shard->checkpoint()->saved_at, 3);
}

TEST_F(Shards, RestoringRefusesForeignAndLaterRecords) {
  const std::string value = "\1\0\0\0\0\0\0\0\0"s;
  const Changelog foreign = {
      {"", value},      {"key", value}, {"key", std::nullopt}, {"\2\0\0\0\3ab"s, value},
      {"\2\0"s, value}, {"\1k", ""},    {"\1k", "\1short"},    {"\3k", value}};
  for (const auto& record : foreign) {
    EXPECT_EQ(error_of([&] { shard->restore(record.first, record.second); }),
              "a changelog holds a record that weir did not write");
  }
  EXPECT_EQ(error_of([&] { shard->restore("\1k", "\2"); }),
            "a changelog record has format version 2, and this weir reads up to version 1");
  EXPECT_EQ(shard->unsaved_bytes(), 0U);
}

TEST_F(Shards, WhatComesAndGoesBetweenCommitsIsNotLogged) {
  shard->put("a", "1", 1);
  shard->put("b", "2", never);
  shard->put_item("l", "c", "3", 2);
  shard->take_due();
  shard->take_due();
  shard->erase("b");
  shard->erase("never there");
  EXPECT_EQ(changes_of(*shard), Changelog());
  EXPECT_EQ(shard->unsaved_bytes(), 0U);
}

TEST_F(Shards, WhatComesAndGoesBetweenSavesIsLoggedButNotSaved) {
  shard->put_item("l", "c", "3", 2);
  const Changelog added = changes_of(*shard);
  ASSERT_EQ(added.size(), 1U);
  EXPECT_EQ(shard->unlogged_bytes(), 0U);
  EXPECT_GT(shard->unsaved_bytes(), 0U);
  shard->take_due();
  EXPECT_EQ(changes_of(*shard), (Changelog{{added.front().first, std::nullopt}}));
  EXPECT_EQ(shard->unsaved_bytes(), 0U);
}

TEST_F(Shards, WhatExpiresLeavesTheDiskWithItsTimer) {
  for (std::int64_t due = 1; due < 5; ++due) {
    shard->put("a", "1", due);
    shard->put_item("l", "b", "2", -due);
    shard->save({});
    EXPECT_EQ(on_disk().size(), 6U);
  }
  reopen();
  EXPECT_EQ(shard->take_due().key, "b");
  EXPECT_EQ(shard->take_due().key, "a");
  shard->save({});
  EXPECT_EQ(on_disk().size(), 2U);
}

TEST_F(Shards, TakeTheirOwnBytesBack) {
  const std::string text(200, 'x');
  shard->put("a", text + "tail", never);
  shard->put("a", shard->get("a")->substr(text.size()), never);
  EXPECT_EQ(shard->get("a"), "tail");

  shard->put_item("l", text, "1", 1);
  shard->put_item("l", text + "2", "2", 2);
  std::vector<Shard::Item> items;
  shard->scan("l", "", "", items);
  for (const Shard::Item& item : items) shard->erase_item("l", item.key);
  EXPECT_EQ(count_items(*shard, "l"), 0U);
}

TEST_F(Shards, OneUndoServesSeveral) {
  const auto other = storage->open_scratch();
  Undo undo;
  shard->note_changes_in(&undo);
  other->note_changes_in(&undo);
  shard->put("k", "", 4);
  const Undo::Mark mark = undo.mark();
  other->put("k", "2", 1);
  shard->take_due();
  undo.roll_back_to(mark);
  EXPECT_EQ(shard->get("k"), "");
  EXPECT_EQ(shard->next_due(), 4);
  EXPECT_EQ(other->get("k"), std::nullopt);
  EXPECT_EQ(other->next_due(), never);
}

TEST_F(Shards, TrimmingKeepsWhatIsUsed) {
  const auto is_hot = [](int number) { return number % 5 == 0; };
  for (int number = 0; number < 200; ++number) {
    shard->put(std::to_string(number), "v", never);
    shard->put_item(std::to_string(number), "k", "v", never);
  }
  shard->save({});
  for (int number = 0; number < 200; number += 5) {
    ASSERT_TRUE(shard->get(std::to_string(number)));
    ASSERT_EQ(count_items(*shard, std::to_string(number)), 1U);
  }
  shard->trim();
  empty_disk();
  std::size_t kept = 0;
  for (int number = 0; number < 200; ++number) {
    const std::size_t found =
        (shard->get(std::to_string(number)) ? 1 : 0) + count_items(*shard, std::to_string(number));
    EXPECT_TRUE(found == 2 || !is_hot(number)) << number;
    kept += found;
  }
  EXPECT_GT(kept, 180U);
  EXPECT_LT(kept, 220U);
}

TEST_F(Shards, ATimerWithoutItsValueIsCorruption) {
  shard->put("k", "v", 5);
  shard->save({});
  reopen();
  ASSERT_EQ(shard->next_due(), 5);
  empty_disk();
  EXPECT_THROW(shard->take_due(), CorruptState);
}

TEST_F(Shards, AreOpenOnceAtATime) {
  EXPECT_EQ(storage->open("q", 2), nullptr);
  EXPECT_NE(storage->open("q", 3), nullptr);
  EXPECT_NE(storage->open("r", 2), nullptr);
  shard.reset();
  EXPECT_NE(storage->open("q", 2), nullptr);
}

TEST_F(Shards, SweepingSparesTheKeptAndTheOpen) {
  const auto fill = [](Shard& target) {
    target.put("k", "v", 1);
    target.save({});
  };
  fill(*shard);
  fill(*storage->open("kept", 0));
  const Changelog spared = on_disk();
  fill(*storage->open("dropped", 0));
  fill(*storage->open("dropped", 1));
  reopen();
  storage->sweep([](std::string_view name) { return name == "kept"; });
  EXPECT_EQ(on_disk(), spared);
  EXPECT_FALSE(storage->open("dropped", 0)->checkpoint());
}

TEST_F(Shards, ScratchIsDeletedWithItsShardOrAfterACrash) {
  const Changelog empty = on_disk();
  auto scratch = storage->open_scratch();
  scratch->put("k", "v", 1);
  scratch->save({});
  const Changelog saved = on_disk();
  EXPECT_NE(saved, empty);
  scratch.reset();
  EXPECT_EQ(on_disk(), empty);

  const auto batch = disk->new_batch();
  for (const auto& [key, value] : saved) batch->put(key, *value);
  batch->write();
  reopen();
  EXPECT_EQ(on_disk(), empty);
}

}  // namespace
}  // namespace weir::state
