#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <tuple>

#include "state/folder.hpp"
#include "state/storage.hpp"
#include "state/support.hpp"
#include "state/undo.hpp"

namespace weir::state {
namespace {

using namespace std::string_literals;

/// Where a value is. These sort as equal due times do: entries, then items by their lists' lengths.
struct Place {
  bool is_item = false;
  std::size_t list_size = 0;
  std::string list;
  std::string key;

  auto operator<=>(const Place&) const = default;
};

struct Held {
  std::string value;
  std::int64_t due = never;
};

using Model = std::map<Place, Held>;
using Items = std::vector<std::pair<std::string, std::string>>;

Items scan(Shard& shard, std::string_view list, std::string_view from, std::string_view to) {
  std::vector<Shard::Item> found = {{.key = "left over"}};
  shard.scan(list, from, to, found);
  Items items;
  items.reserve(found.size());
  for (const Shard::Item& item : found) items.emplace_back(item.key, item.value);
  return items;
}

Items scan(const Model& model, std::string_view list, std::string_view from, std::string_view to) {
  Items items;
  for (const auto& [place, held] : model) {
    if (place.is_item && place.list == list && place.key >= from && (to.empty() || place.key < to)) {
      items.emplace_back(place.key, held.value);
    }
  }
  return items;
}

void expect_taken(Shard& shard, const Place& place, const Held& held) {
  ASSERT_EQ(shard.next_due(), held.due);
  const Shard::Due due = shard.take_due();
  ASSERT_EQ(due.time, held.due);
  ASSERT_EQ(due.list, place.is_item ? Bytes(place.list) : std::nullopt);
  ASSERT_EQ(due.key, place.key);
  ASSERT_EQ(due.value, held.value);
}

const std::vector<std::string>& lists() {
  static const std::vector<std::string> all = {"",
                                               "a",
                                               "b",
                                               "\xff",
                                               "a\0"s,
                                               "ab",
                                               "\xff\xff",
                                               std::string(40, 'l'),
                                               std::string(39, 'l') + 'a',
                                               std::string(300, 'z'),
                                               std::string(301, 'a')};
  return all;
}

void expect_usage(const Shard& shard, const Model& model) {
  Usage usage{.entries = model.size()};
  for (const auto& [place, held] : model) {
    usage.timed += held.due != never ? 1 : 0;
    usage.bytes += place.list.size() + place.key.size() + held.value.size();
  }
  ASSERT_EQ(shard.usage().entries, usage.entries);
  ASSERT_EQ(shard.usage().timed, usage.timed);
  ASSERT_EQ(shard.usage().bytes, usage.bytes);
}

/// Takes all that expires, and then looks at the rest.
void expect_holds(Shard& shard, Model model) {
  ASSERT_NO_FATAL_FAILURE(expect_usage(shard, model));
  std::multimap<std::int64_t, Place> by_time;
  for (const auto& [place, held] : model) {
    if (held.due != never) by_time.emplace(held.due, place);
  }
  for (const auto& [time, place] : by_time) {
    ASSERT_NO_FATAL_FAILURE(expect_taken(shard, place, model.at(place)));
    model.erase(place);
  }
  ASSERT_EQ(shard.next_due(), never);
  for (const auto& [place, held] : model) {
    ASSERT_TRUE(place.is_item || shard.get(place.key) == held.value);
  }
  for (const std::string& list : lists()) ASSERT_EQ(scan(shard, list, "", ""), scan(model, list, "", ""));
}

enum class Kind : std::uint8_t { memory, folder, scratch };

/// Does the same random things to a shard and to a std::map.
class Trial {
 public:
  Trial(Kind kind, unsigned seed, unsigned keys) : kind_(kind), random_(seed), keys_(keys) { open(); }

  void run(int steps) {
    for (int count = 0; count < steps && !testing::Test::HasFailure(); ++count) step();
    commit();
    check_rebuilding();
    expect_holds(*shard_, model_);
  }

 private:
  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }

  std::string any_key() {
    const unsigned number = below(keys_);
    if (number < 4) return std::vector{""s, "\0"s, "\xff"s, "\x80z"s}[number];
    if (number % 7 == 0) return "a shared start " + std::to_string(number);
    return std::to_string(number) + std::string(number % 5 == 0 ? 30 : 0, 'k');
  }

  /// Often the last again, since the shard remembers it.
  const Place& any_place() {
    if (below(3) == 0) return place_;
    place_ = {.is_item = below(2) == 0, .key = any_key()};
    if (place_.is_item) place_.list = lists()[below(lists().size())];
    if (place_.is_item && place_.list.size() == 2)
      place_.key.resize(below(2));  // short lists, which come and go
    place_.list_size = place_.list.size();
    return place_;
  }

  std::int64_t any_due() {
    const unsigned choice = below(40);
    if (choice == 0) return below(2) == 0 ? std::numeric_limits<std::int64_t>::min() : never - 1;
    return choice < 6 ? never : static_cast<std::int64_t>(below(24)) - 12;
  }

  void step() {
    const unsigned choice = below(1000);
    if (choice < 380) return put();
    if (choice < 520) return erase();
    if (choice < 740) return read();
    if (choice < 870) return check_time(choice < 800);
    if (choice < 890) return mark();
    if (choice < 910) return roll_back();
    if (choice < 950) return settle();
    if (choice < 975) return commit();
    if (choice < 997) return trim();
    if (kind_ != Kind::scratch) reopen();
  }

  void put() {
    const Place& place = any_place();
    const Held held{
        .value = std::string(below(3) == 0 ? below(120) : below(3), static_cast<char>(below(256))),
        .due = any_due()};
    remember(place);
    if (place.is_item) {
      shard_->put_item(place.list, place.key, held.value, held.due);
    } else {
      shard_->put(place.key, held.value, held.due);
    }
    model_[place] = held;
  }

  void erase() {
    const Place& place = any_place();
    remember(place);
    if (place.is_item) {
      shard_->erase_item(place.list, place.key);
    } else {
      shard_->erase(place.key);
    }
    model_.erase(place);
  }

  void read() {
    const Place& place = any_place();
    if (place.is_item) {
      shard_->prefetch_lists(place.list, lists().back());
      const std::string from = below(2) == 0 ? "" : any_key();
      const std::string to = below(2) == 0 ? "" : any_key();
      ASSERT_EQ(scan(*shard_, place.list, from, to), scan(model_, place.list, from, to));
      return;
    }
    const auto found = model_.find(place);
    ASSERT_EQ(shard_->get(place.key), found == model_.end() ? std::nullopt : Bytes(found->second.value));
  }

  void check_time(bool takes) {
    const auto first = std::ranges::min_element(model_, {}, [](const auto& pair) { return pair.second.due; });
    const std::int64_t due = first == model_.end() ? never : first->second.due;
    ASSERT_EQ(shard_->next_due(), due);
    if (!takes || due == never) return;
    remember(first->first);
    expect_taken(*shard_, first->first, first->second);
    model_.erase(first);
  }

  void remember(const Place& place) {
    const auto found = model_.find(place);
    before_.emplace_back(place, found == model_.end() ? std::nullopt : std::optional(found->second));
  }

  void mark() { marks_.emplace_back(undo_.mark(), before_.size()); }

  void roll_back() {
    if (marks_.empty()) marks_.emplace_back(0, 0);
    marks_.resize(1 + below(marks_.size()));
    const auto [mark, size] = marks_.back();
    undo_.roll_back_to(mark);
    ASSERT_EQ(undo_.mark(), mark);
    for (; before_.size() > size; before_.pop_back()) {
      const auto& [place, held] = before_.back();
      model_.erase(place);
      if (held) model_[place] = *held;
    }
  }

  void settle() {
    undo_.clear();
    marks_.clear();
    before_.clear();
  }

  void trim() {
    settle();
    for (unsigned count = 1 + below(4); count > 0; --count) shard_->trim();
  }

  void commit() {
    settle();
    expect_usage(*shard_, model_);
    const bool has_changes = shard_->unlogged_bytes() > 0;
    const Changelog changes = changes_of(*shard_);
    ASSERT_EQ(changes_of(*shard_), Changelog());
    ASSERT_EQ(std::map(changes.begin(), changes.end()).size(), changes.size());
    ASSERT_EQ(has_changes, !changes.empty());
    log_.insert(log_.end(), changes.begin(), changes.end());
    committed_ = model_;
    // A crash between the commit and the save.
    if (kind_ != Kind::scratch && below(10) == 0) return reopen();
    if (below(2) == 0) return;
    shard_->save(end_of_log());
    ASSERT_EQ(shard_->unsaved_bytes(), 0U);
  }

  [[nodiscard]] Checkpoint end_of_log() const { return {.offset = static_cast<std::int64_t>(log_.size())}; }

  void open() {
    if (!storage_) {
      if (kind_ == Kind::memory) storage_ = open_in_memory(disk_, mebibyte);
      if (kind_ == Kind::folder) storage_ = open_folder(folder_.path(), least_memory_bytes);
      if (kind_ == Kind::scratch) storage_ = open_temporary(least_memory_bytes);
    }
    shard_ = kind_ == Kind::scratch ? storage_->open_scratch() : storage_->open("tried", 0);
    if (below(5) == 0) shard_->wipe();
    restore(*shard_, log_, shard_->checkpoint() ? shard_->checkpoint()->offset : 0);
    shard_->note_changes_in(&undo_);
  }

  void reopen() {
    settle();
    shard_.reset();
    if (below(4) == 0) storage_.reset();
    open();
    model_ = committed_;
  }

  void restore(Shard& shard, const Changelog& log, std::int64_t from) {
    for (std::int64_t offset = from; offset < std::ssize(log); ++offset) {
      shard.restore(log[offset].first, log[offset].second);
      if (below(100) != 0) continue;
      shard.save({.offset = offset + 1});
      shard.trim();
    }
    shard.save(end_of_log());
  }

  void check_rebuilding() {
    std::map<std::string, std::optional<std::string>> latest;
    for (const auto& [key, value] : log_) latest[key] = value;
    std::erase_if(latest, [](const auto& record) { return !record.second; });
    ASSERT_EQ(latest.size(), model_.size());

    std::int32_t partition = 0;
    for (const Changelog& log : {log_, Changelog(latest.begin(), latest.end())}) {
      const std::unique_ptr<Shard> rebuilt = storage_->open("rebuilt", partition++);
      restore(*rebuilt, log, 0);
      expect_holds(*rebuilt, model_);
    }
  }

  Kind kind_;
  std::mt19937 random_;
  unsigned keys_;
  Folder folder_;
  std::shared_ptr<MemoryDisk> disk_ = make_memory_disk();
  std::unique_ptr<Storage> storage_;
  Undo undo_;
  std::unique_ptr<Shard> shard_;
  Model model_;
  Model committed_;
  Changelog log_;
  Place place_;
  std::vector<std::pair<Place, std::optional<Held>>> before_;
  std::vector<std::pair<Undo::Mark, std::size_t>> marks_;
};

void run_trials(Kind kind, unsigned seeds) {
  for (unsigned seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Trial(kind, seed, std::vector{4U, 12U, 100U}[seed % 3]).run(2000);
  }
}

TEST(Model, AgreesInMemory) { run_trials(Kind::memory, 6); }
TEST(Model, AgreesInAFolder) { run_trials(Kind::folder, 3); }
TEST(Model, AgreesInATemporaryFolder) { run_trials(Kind::scratch, 3); }

TEST(Model, AgreesWithMoreTimersThanAreReadAhead) {
  const auto storage = open_in_memory(make_memory_disk(), mebibyte);
  const auto shard = storage->open("timers", 0);
  std::mt19937 random(1);
  Model model;
  for (int round = 0; round < 4; ++round) {
    for (int count = 0; count < 900; ++count) {
      const std::string key = std::to_string(random() % 2000);
      const auto due = static_cast<std::int64_t>(random() % 300);
      shard->put(key, key, due);
      model[{.key = key}] = {.value = key, .due = due};
    }
    ASSERT_NE(shard->next_due(), never);
    shard->save({});
    if (round == 1) shard->trim();
  }
  Undo undo;
  shard->note_changes_in(&undo);
  expect_holds(*shard, model);
  undo.roll_back_to(0);
  shard->note_changes_in(nullptr);
  shard->save({});
  expect_holds(*shard, model);
}

}  // namespace
}  // namespace weir::state
