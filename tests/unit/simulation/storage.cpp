#include <algorithm>
#include <utility>

#include "redrive/entry.hpp"
#include "simulation/clients.hpp"

namespace weir::simulation {
namespace {

using state::Checkpoint;
using state::Shard;

/// A real shard, whose process may die at a save.
class MortalShard final : public Shard {
 public:
  MortalShard(World& world, std::unique_ptr<Shard> real) : world_(world), real_(std::move(real)) {}

  void log_changes(const ChangeVisitor& visit) override {
    real_->log_changes(visit);
    if (world_.conditions.misorder == Misorder::state_saved_before_commit)
      real_->save(Checkpoint(real_->checkpoint().value()));
  }
  void save(const Checkpoint& checkpoint) override {
    world_.events.may_crash(Event::crash_before_save);
    real_->save(checkpoint);
    world_.events.may_crash(Event::crash_after_save);
  }
  void trim() override {
    world_.events.note(Event::trim);
    real_->trim();
  }
  void wipe() override {
    world_.events.note(Event::stale_disk);
    real_->wipe();
  }

  Bytes get(std::string_view key) override { return real_->get(key); }
  void put(std::string_view key, std::string_view value, std::int64_t due) override {
    real_->put(key, value, due);
  }
  void erase(std::string_view key) override { real_->erase(key); }
  void scan(std::string_view list, std::string_view from, std::string_view to,
            std::vector<Item>& out) override {
    real_->scan(list, from, to, out);
  }
  void put_item(std::string_view list, std::string_view key, std::string_view value,
                std::int64_t due) override {
    real_->put_item(list, key, value, due);
  }
  void erase_item(std::string_view list, std::string_view key) override { real_->erase_item(list, key); }
  void prefetch_lists(std::string_view one, std::string_view other) const override {
    real_->prefetch_lists(one, other);
  }
  std::int64_t next_due() override { return real_->next_due(); }
  Due take_due() override { return real_->take_due(); }
  [[nodiscard]] state::Usage usage() const override { return real_->usage(); }
  void note_changes_in(state::Undo* undo) override { real_->note_changes_in(undo); }
  void attach(state::Derived* derived) override { real_->attach(derived); }
  [[nodiscard]] std::size_t unlogged_bytes() const override { return real_->unlogged_bytes(); }
  [[nodiscard]] std::size_t unsaved_bytes() const override { return real_->unsaved_bytes(); }
  [[nodiscard]] const std::optional<Checkpoint>& checkpoint() const override { return real_->checkpoint(); }
  void restore(std::string_view key, Bytes value) override { real_->restore(key, value); }

 private:
  World& world_;
  std::unique_ptr<Shard> real_;
};

class MortalStorage final : public state::Storage {
 public:
  MortalStorage(World& world, std::unique_ptr<Storage> real) : world_(world), real_(std::move(real)) {}

  std::unique_ptr<Shard> open(std::string_view name, std::int32_t partition) override {
    if (std::unique_ptr<Shard> shard = real_->open(name, partition))
      return std::make_unique<MortalShard>(world_, std::move(shard));
    world_.events.note(Event::shard_in_use);
    return nullptr;
  }
  std::unique_ptr<Shard> open_scratch() override { return real_->open_scratch(); }
  void sweep(const std::function<bool(std::string_view name)>& keep) override { real_->sweep(keep); }
  [[nodiscard]] bool is_over_budget() const override { return real_->is_over_budget(); }

 private:
  World& world_;
  std::unique_ptr<Storage> real_;
};

class Reader final : public commit::ChangelogReader {
 public:
  Reader(World& world, Log& log, std::int64_t from) : world_(world), log_(log), next_(from) {
    ++log_.readers;
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  Reader(Reader&&) = delete;
  Reader& operator=(Reader&&) = delete;
  ~Reader() override { --log_.readers; }

  std::optional<Entry> next() override {
    if (has_failed_) return std::nullopt;
    if (fetched_ == 0) {
      world_.events.may_crash(Event::crash_in_restore);
      has_failed_ = world_.events.strikes(Event::failed_restore);
      fetched_ = world_.random.between(1, 8 * world_.conditions.batch_records);
      if (has_failed_ || world_.random.one_in(2)) return std::nullopt;
    }
    --fetched_;
    if (const Log::Entry* entry = log_.read(next_)) {
      next_ = entry->offset + 1;
      given_ = entry->message;
      return Entry{.offset = entry->offset, .key = given_.key.value(), .value = given_.value};
    }
    next_ = std::max(next_, log_.stable_end());
    if (std::exchange(told_end_, next_) == next_) return std::nullopt;
    return Entry{.offset = next_, .is_end = true};
  }

  [[nodiscard]] bool has_failed() const override { return has_failed_; }

 private:
  World& world_;
  Log& log_;
  std::int64_t next_;
  Message given_;  // its bytes must last until the next call, even if the log grows
  std::optional<std::int64_t> told_end_;
  int fetched_ = 0;
  bool has_failed_ = false;
};

class BrokerChangelogs final : public commit::Changelogs {
 public:
  explicit BrokerChangelogs(World& world) : world_(world) {}

  std::optional<Extent> extent(runtime::TopicId changelog, std::int32_t partition) override {
    if (world_.events.strikes(Event::failed_restore)) return std::nullopt;
    return Extent{.end = world_.broker.topic(changelog)[partition].end(),
                  .log_id = "log",
                  .tombstone_millis = Log::tombstone_millis};
  }
  std::unique_ptr<commit::ChangelogReader> read(runtime::TopicId changelog, std::int32_t partition,
                                                std::int64_t from) override {
    return std::make_unique<Reader>(world_, world_.broker.topic(changelog)[partition], from);
  }
  void note(const Restored& restored) override {
    if (restored.records > 0)
      world_.events.note(restored.tail_from ? Event::restore_of_tail : Event::restore_from_start);
  }

 private:
  World& world_;
};

class BrokerRedriveLog final : public commit::RedriveLog {
 public:
  explicit BrokerRedriveLog(World& world) : world_(world) {}

  [[nodiscard]] std::optional<commit::RedriveExtent> extent() const override {
    return redrive_extent(world_);
  }
  std::unique_ptr<commit::ChangelogReader> read(std::int64_t from) override {
    if (world_.events.strikes(Event::failed_restore)) return nullptr;
    return std::make_unique<Reader>(world_, world_.entries, from);
  }
  std::optional<runtime::Redelivery> open(const commit::ChangelogReader::Entry& record) override {
    return entries_.read(record.key, record.value);
  }

 private:
  World& world_;
  redrive::EntryReader entries_;
};

}  // namespace

std::optional<commit::RedriveExtent> redrive_extent(const World& world) {
  if (world.entries.end() == 0) return std::nullopt;
  return commit::RedriveExtent{.log = 1, .end = world.entries.stable_end()};
}

std::unique_ptr<commit::RedriveLog> make_redrive_log(World& world) {
  return std::make_unique<BrokerRedriveLog>(world);
}

std::unique_ptr<commit::Changelogs> make_changelogs(World& world) {
  return std::make_unique<BrokerChangelogs>(world);
}

std::unique_ptr<state::Storage> make_storage(World& world, std::shared_ptr<state::MemoryDisk> disk) {
  return std::make_unique<MortalStorage>(
      world, state::open_in_memory(std::move(disk), world.conditions.memory_bytes));
}

}  // namespace weir::simulation
