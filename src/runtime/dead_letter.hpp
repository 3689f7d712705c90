#pragma once

#include <string>

#include "base/fault.hpp"
#include "plan/plan.hpp"
#include "runtime/destination.hpp"
#include "runtime/output.hpp"

namespace weir::runtime {

/// The offset of what stands for a record where time, and no one record, has set a row off.
inline constexpr std::int64_t no_offset = -1;

/// A record that failed, and where.
struct Rejection {
  const Record& record;
  const Fault& fault;
  std::string_view step;
  /// A JSON object, if the record's bytes are gone and this row is all that is left of it.
  std::string_view row;
  /// As role_of() gives it.
  std::string_view role;
  /// How often the record has been redriven.
  int attempts = 0;
  /// What the record has done stands.
  bool is_report = false;
};

/// The dead letter as JSON: the reason, then the record as a record file has it.
std::string dead_letter_json(const Rejection& rejection);

/// For a message: `events.jsonl line 7` or `topic t partition 0 offset 7`.
std::string describe_place(const Record& record);

/// Writes dead letters to one topic, always in a form that the topic accepts.
class DeadLetterWriter {
 public:
  DeadLetterWriter(const Destination& destination, plan::DeadLetters::Form form)
      : destination_(destination), form_(form) {}

  /// The record's bytes must last as long as `out` holds the letter. Gives its JSON, which does too.
  std::string_view write(const Rejection& rejection, Output& out) const;

 private:
  void fill_record(const Rejection& rejection, std::string_view json, OutputRecord& letter,
                   Arena& arena) const;

  Destination destination_;
  plan::DeadLetters::Form form_;
};

}  // namespace weir::runtime
