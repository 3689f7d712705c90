#pragma once

#include <cstdint>
#include <vector>

#include "runtime/output.hpp"

namespace weir::runtime {

/// Enters one record's effects in an Output, so that they can be taken back: a query's, when it
/// fails on the record, or all of them, when a bad record stops the run.
class Journal {
 public:
  struct Mark {
    std::size_t records = 0;
    std::size_t console = 0;
  };

  /// Counts can be taken back only if `keeps_counts`.
  explicit Journal(bool keeps_counts) : keeps_counts_(keeps_counts) {}

  void begin_record(const Output& out) {
    start_ = mark(out);
    entries_.clear();
  }

  void count(std::uint64_t& counter, std::uint64_t amount = 1) {
    counter += amount;
    if (keeps_counts_) entries_.push_back({.counter = &counter, .amount = amount});
  }

  [[nodiscard]] static Mark mark(const Output& out) {
    return {.records = out.records.size(), .console = out.console.size()};
  }

  static void take_back_to(Mark mark, Output& out) {
    out.records.resize(mark.records);
    out.console.resize(mark.console);
  }

  void take_back_record(Output& out) {
    take_back_to(start_, out);
    for (const Entry& entry : entries_) *entry.counter -= entry.amount;
  }

 private:
  struct Entry {
    std::uint64_t* counter;
    std::uint64_t amount;
  };

  bool keeps_counts_;
  Mark start_;
  std::vector<Entry> entries_;
};

}  // namespace weir::runtime
