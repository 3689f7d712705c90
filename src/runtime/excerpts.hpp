#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "runtime/output.hpp"

namespace weir::runtime {

/// The last few of something. Its places are used again, and so is their memory.
template <class Item, std::size_t Most>
class Latest {
 public:
  static constexpr std::size_t most = Most;

  /// The place of the newest, which may still hold the oldest.
  Item& next() { return items_.size() < Most ? items_.emplace_back() : items_[oldest_++ % Most]; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  /// 0 is the oldest.
  [[nodiscard]] const Item& operator[](std::size_t age) const { return items_[(oldest_ + age) % Most]; }

  void add(Latest later) {
    for (std::size_t age = 0; age < later.size(); ++age)
      next() = std::move(later.items_[(later.oldest_ + age) % Most]);
  }

 private:
  std::vector<Item> items_;
  std::size_t oldest_ = 0;
};

/// The latest results of each step, and the dead letters by reason, in bounded memory.
class Excerpts {
 public:
  /// What is kept of one key, value, row or letter.
  static constexpr std::size_t text_bytes = 16 * limits::kib;
  /// Letters with further reasons are still counted, as Reasons::others.
  static constexpr std::size_t reasons_per_stage = 25;
  static constexpr std::size_t most_reasons = 250;

  struct Text {
    std::string start;
    std::optional<std::size_t> size;  ///< Of the whole. Absent for null.

    void assign(const Bytes& bytes);
    [[nodiscard]] bool is_cut() const { return size > start.size(); }
  };

  struct Result {
    /// Absent for a row of standard output.
    std::optional<TopicId> topic;
    std::string routed_to;
    std::optional<std::int64_t> timestamp;
    /// If so, `value` is a row of a row file, and there is no key.
    bool is_row = false;
    Text key;
    Text value;
  };

  struct Letter {
    std::int64_t seen_at = 0;
    Text json;
  };

  struct Group {
    std::uint64_t count = 0;
    std::int64_t first_seen_at = 0;
    Latest<Letter, 3> letters;
    /// While a batch is taken: how many of its letters are to be copied.
    std::size_t picked = 0;
  };

  /// The path and the error, as reason_of() gives them.
  using Reason = std::pair<std::string, std::string>;
  struct Reasons {
    std::map<Reason, Group> groups;
    Group others;
  };

  using Results = Latest<Result, 8>;

  /// Counting the results for each topic takes a look at every record, so it is done only if asked for.
  explicit Excerpts(bool counts_by_topic = false) : counts_by_topic_(counts_by_topic) {}
  // It points into itself.
  Excerpts(const Excerpts&) = delete;
  Excerpts& operator=(const Excerpts&) = delete;
  Excerpts(Excerpts&&) = default;
  Excerpts& operator=(Excerpts&&) = default;
  ~Excerpts() = default;

  void take(const Output& output);
  /// A new reason takes the place of the one that was seen longest ago, if there is no other room.
  void add(Excerpts later);
  /// Gives all that it has, and starts afresh.
  [[nodiscard]] Excerpts release() { return std::exchange(*this, Excerpts(counts_by_topic_)); }

  [[nodiscard]] const std::map<StepId, Results>& results() const { return results_; }
  [[nodiscard]] const std::map<std::pair<StepId, FaultStage>, Reasons>& letters() const { return letters_; }
  [[nodiscard]] const std::map<std::pair<StepId, TopicId>, std::uint64_t>& written() const {
    return written_;
  }

 private:
  /// An error that has come before. Most come again word for word, and need not be masked again.
  struct Known {
    std::pair<StepId, FaultStage> place;
    std::string path;
    std::string error;
    Group* group = nullptr;
  };

  void take_results(const Output& output);
  void take_letters(const std::vector<LetterNote>& letters);
  void make_room(Reasons& reasons, std::int64_t seen_before);
  Group& group_for(const LetterNote& note);
  Group& group_for(Reasons& reasons, const Reason& reason);

  bool counts_by_topic_;
  std::map<StepId, Results> results_;
  std::map<std::pair<StepId, FaultStage>, Reasons> letters_;
  std::size_t reason_count_ = 0;
  std::vector<Known> known_;  // by the hash of the error
  std::map<std::pair<StepId, TopicId>, std::uint64_t> written_;

  // Scratch memory.
  std::vector<std::size_t> wanted_;
  std::vector<const OutputRecord*> records_;
  std::vector<const ConsoleRow*> rows_;
  std::vector<std::pair<Group*, const LetterNote*>> notes_;
  Reason reason_;
};

}  // namespace weir::runtime
