#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/pipeline.hpp"
#include "state/storage.hpp"

namespace weir::pattern_test {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

/// Statements that read a stream `s (k STRING KEY, id BIGINT, x BIGINT, y BIGINT, note STRING)`, with or
/// without its `note`. `properties` go into its WITH, each after a comma.
runtime::Pipeline compile(const std::string& statements, const std::string& properties = "",
                          bool has_note = false);

/// Whether the first pattern of a script keeps something of every key.
bool remembers_every_key(const runtime::Pipeline& pipeline);

/// A record that the task wrote. Its bytes last for the call that shows it.
struct Written {
  bool is_letter = false;
  std::string_view key;
  std::int64_t time = 0;
  std::string_view value;
  /// Of the record whose headers it has, or -1.
  std::int64_t id = -1;

  /// The text of a member of the value, without quotes.
  [[nodiscard]] std::string_view member(std::string_view name) const;
};

/// The one task of a script on one partition, with its state and a changelog. Throws if the task stops.
class Rig {
 public:
  using Reader = std::function<void(const Written&)>;
  static constexpr std::size_t ample_memory = std::size_t{16} << 30U;

  /// The pipeline must outlive it.
  Rig(const runtime::Pipeline& pipeline, Reader reader, std::size_t memory_bytes = ample_memory);

  /// `id` is the record's offset, and its one header.
  void feed(std::string_view key, std::int64_t time, std::int64_t id, std::string_view value);
  /// The wall clock moves on while the input is caught up.
  void wait(std::int64_t millis);
  /// Time runs to infinity.
  void close();

  /// Commits, and goes on with a new task that has only the changelog.
  void restart();
  /// Commits, and counts what the changelog holds besides the few numbers of the task itself.
  [[nodiscard]] std::size_t stored_entries();
  [[nodiscard]] const runtime::Tally& tally() const { return tally_; }

  /// Asked after each call to the task.
  std::function<bool()> wants_restart = [] { return false; };
  /// Asked after each call that leaves the state over its budget.
  std::function<bool()> wants_trim = [] { return true; };
  int trims = 0;
  /// Those that came after one step of work() and before another.
  int restarts_amid_work = 0;

 private:
  void start();
  void commit();
  void deliver();
  void follow_up();

  const runtime::Pipeline& pipeline_;
  Reader reader_;
  std::size_t memory_bytes_;
  runtime::Wiring wiring_;
  std::vector<std::map<std::string, std::string>> changelogs_;
  std::unique_ptr<state::Storage> storage_;
  std::vector<std::unique_ptr<state::Shard>> shards_;
  std::unique_ptr<runtime::Task> task_;
  runtime::Output out_;
  runtime::Tally tally_;
  bool is_closed_ = false;
};

/// What is wrong with the counts, if anything.
std::string miscount(const runtime::Tally& tally, std::size_t records, std::size_t letters);

}  // namespace weir::pattern_test
