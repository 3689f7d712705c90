#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simulation/events.hpp"
#include "transport/commit/offsets.hpp"
#include "transport/memory/memory_transport.hpp"

namespace weir::simulation {

using memory::Message;

/// The wall clock of every simulation.
std::int64_t now();
void set_clock(std::int64_t millis);

/// One partition, as a reader of committed records sees it. Markers and aborted records are gaps.
class Log {
 public:
  static constexpr std::int64_t tombstone_millis = 20'000;
  /// Stands for a record outside any transaction.
  static constexpr std::uint64_t no_transaction = 0;

  struct Entry {
    std::int64_t offset = 0;
    Message message;
    std::uint64_t transaction = no_transaction;
    /// Of a deletion: when a compaction first came by.
    std::optional<std::int64_t> cleaned_at;
  };

  void append(Message message, std::uint64_t transaction = no_transaction);
  /// Writes the transaction's marker.
  void end_transaction(std::uint64_t transaction, bool commits);

  [[nodiscard]] std::int64_t end() const { return end_; }
  /// Where the first open transaction begins.
  [[nodiscard]] std::int64_t stable_end() const;
  /// The first record from `offset` on, or null if there is none before stable_end().
  [[nodiscard]] const Entry* read(std::int64_t offset) const;
  /// Also those behind an open transaction.
  [[nodiscard]] std::vector<Message> committed() const;

  /// Keeps the last record of each key, and a deletion only for tombstone_millis from its first compaction.
  void compact(Events& events);
  /// Kafka asks that a restore take less than tombstone_millis, so a log with readers is not compacted.
  int readers = 0;

 private:
  std::vector<Entry> entries_;
  std::int64_t end_ = 0;
  std::map<std::uint64_t, std::int64_t> open_;  // the first offset of each transaction
};

/// Logs, transactions and the group's offsets.
class Broker {
 public:
  static constexpr std::int64_t transaction_millis = 4'000;

  /// An epoch of a transactional id.
  struct Producer {
    std::string id;
    std::uint64_t epoch = 0;
  };

  /// `partitions` is by TopicId.
  Broker(const std::vector<std::int32_t>& partitions, Events& events);

  [[nodiscard]] std::vector<Log>& topic(runtime::TopicId id) { return topics_[id]; }

  /// Ends the transaction of the id's last producer, and fences that.
  [[nodiscard]] Producer initialise(const std::string& id);
  // These give false to a producer that is fenced.
  [[nodiscard]] bool send(const Producer& producer, Log& log, Message message);
  [[nodiscard]] bool send_offsets(const Producer& producer, const commit::Offsets& offsets);
  /// The transaction ends so at that time, or when its id is initialised again.
  void decide(const Producer& producer, bool commits, std::int64_t at);
  /// Ends the transactions whose time has come.
  void pass_time();

  void store_offsets(const commit::Offsets& offsets);
  /// Empty while a transaction has an offset of any of them.
  [[nodiscard]] std::optional<commit::Offsets> committed(const commit::Partitions& partitions) const;

 private:
  struct Transaction {
    std::uint64_t number = 0;
    std::vector<Log*> logs;
    commit::Offsets offsets;
    std::optional<bool> commits;
    std::int64_t ends_at = 0;
  };
  struct Identity {
    std::uint64_t epoch = 0;
    std::optional<Transaction> open;
  };

  /// Null if the producer is fenced.
  Transaction* transaction_of(const Producer& producer);
  void end(Identity& identity);

  Events& events_;
  std::vector<std::vector<Log>> topics_;
  std::map<std::string, Identity> identities_;
  std::uint64_t transactions_ = 0;
  commit::Offsets offsets_;
};

}  // namespace weir::simulation
