#include "simulation/broker.hpp"

#include <algorithm>
#include <utility>

namespace weir::simulation {
namespace {

std::int64_t& clock_millis() {
  static std::int64_t millis = 0;
  return millis;
}

}  // namespace

std::int64_t now() { return clock_millis(); }
void set_clock(std::int64_t millis) { clock_millis() = millis; }

void Log::append(Message message, std::uint64_t transaction) {
  if (transaction != no_transaction) open_.try_emplace(transaction, end_);
  entries_.push_back({.offset = end_++, .message = std::move(message), .transaction = transaction});
}

void Log::end_transaction(std::uint64_t transaction, bool commits) {
  if (!commits) std::erase_if(entries_, [&](const Entry& entry) { return entry.transaction == transaction; });
  open_.erase(transaction);
  ++end_;
}

std::int64_t Log::stable_end() const {
  std::int64_t stable = end_;
  for (const auto& [transaction, first] : open_) stable = std::min(stable, first);
  return stable;
}

const Log::Entry* Log::read(std::int64_t offset) const {
  if (entries_.empty() || entries_.back().offset < offset) return nullptr;
  const Entry& found = *std::ranges::lower_bound(entries_, offset, {}, &Entry::offset);
  return found.offset < stable_end() ? &found : nullptr;
}

std::vector<Message> Log::committed() const {
  std::vector<Message> messages;
  for (const Entry& entry : entries_) {
    if (!open_.contains(entry.transaction)) messages.push_back(entry.message);
  }
  return messages;
}

void Log::compact(Events& events) {
  if (readers > 0) return;
  const std::int64_t stable = stable_end();
  std::map<std::string, std::int64_t> last;
  for (Entry& entry : entries_) {
    if (entry.offset >= stable) break;
    last[entry.message.key.value()] = entry.offset;
    if (!entry.message.value && !entry.cleaned_at) entry.cleaned_at = now();
  }
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.offset >= stable) return false;
    if (last.at(entry.message.key.value()) != entry.offset) return true;
    const bool has_expired = entry.cleaned_at && now() - *entry.cleaned_at > tombstone_millis;
    if (has_expired) events.note(Event::tombstone_removed);
    return has_expired;
  });
}

Broker::Broker(const std::vector<std::int32_t>& partitions, Events& events) : events_(events) {
  topics_.reserve(partitions.size());
  for (const std::int32_t count : partitions) topics_.emplace_back(count);
}

Broker::Producer Broker::initialise(const std::string& id) {
  Identity& identity = identities_[id];
  if (identity.open) end(identity);
  return {.id = id, .epoch = ++identity.epoch};
}

Broker::Transaction* Broker::transaction_of(const Producer& producer) {
  Identity& identity = identities_.at(producer.id);
  if (identity.epoch != producer.epoch) return nullptr;
  if (!identity.open)
    identity.open = Transaction{.number = ++transactions_, .ends_at = now() + transaction_millis};
  return &*identity.open;
}

bool Broker::send(const Producer& producer, Log& log, Message message) {
  Transaction* transaction = transaction_of(producer);
  if (transaction == nullptr) return false;
  if (!std::ranges::contains(transaction->logs, &log)) transaction->logs.push_back(&log);
  log.append(std::move(message), transaction->number);
  return true;
}

bool Broker::send_offsets(const Producer& producer, const commit::Offsets& offsets) {
  Transaction* transaction = transaction_of(producer);
  if (transaction != nullptr) transaction->offsets = offsets;
  return transaction != nullptr;
}

void Broker::decide(const Producer& producer, bool commits, std::int64_t at) {
  Identity& identity = identities_.at(producer.id);
  if (identity.epoch != producer.epoch || !identity.open) return;
  identity.open->commits = commits;
  identity.open->ends_at = at;
  if (at <= now()) end(identity);
}

void Broker::pass_time() {
  for (auto& [id, identity] : identities_) {
    if (!identity.open || identity.open->ends_at > now()) continue;
    if (!identity.open->commits) {
      events_.note(Event::transaction_timed_out);
      ++identity.epoch;
    }
    end(identity);
  }
}

void Broker::end(Identity& identity) {
  const Transaction transaction = std::exchange(identity.open, std::nullopt).value();
  const bool commits = transaction.commits.value_or(false);
  for (Log* log : transaction.logs) log->end_transaction(transaction.number, commits);
  if (commits) store_offsets(transaction.offsets);
}

void Broker::store_offsets(const commit::Offsets& offsets) {
  for (const auto& [partition, position] : offsets) offsets_[partition] = position;
}

std::optional<commit::Offsets> Broker::committed(const commit::Partitions& partitions) const {
  commit::Offsets found;
  for (const commit::Partition& partition : partitions) {
    for (const auto& [id, identity] : identities_) {
      if (identity.open && identity.open->offsets.contains(partition)) return std::nullopt;
    }
    if (const auto stored = offsets_.find(partition); stored != offsets_.end()) found.insert(*stored);
  }
  return found;
}

}  // namespace weir::simulation
