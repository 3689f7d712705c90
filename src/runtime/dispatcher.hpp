#pragma once

#include <string>
#include <vector>

#include "runtime/source_decoder.hpp"

namespace weir::runtime {

/// Tells which of an intake's streams a record belongs to, by its event type.
class Dispatcher {
 public:
  /// The plan must outlive it.
  Dispatcher(const plan::Plan& plan, const plan::Intake& intake);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  Dispatcher(Dispatcher&&) = delete;
  Dispatcher& operator=(Dispatcher&&) = delete;
  ~Dispatcher();

  /// Gives a fault if no stream claims the record, unless the script says to ignore such records.
  [[nodiscard]] Verdict sort(const Record& record, Incoming& incoming);

  /// Of the last record. `reader` is a position in Intake::readers.
  [[nodiscard]] bool is_for(std::size_t reader) const { return claims_[reader].holds; }
  [[nodiscard]] bool is_claimed() const { return is_claimed_; }

 private:
  struct Teller;
  struct Claim {
    const plan::EventTypes* types = nullptr;  // null for a stream that takes every record
    std::size_t teller = 0;
    bool holds = true;
  };

  [[nodiscard]] Verdict explain_unclaimed() const;

  formats::SchemaStore* schemas_;
  std::vector<Teller> tellers_;  // streams that tell the type in the same way share one
  std::vector<Claim> claims_;
  bool ignores_unknown_ = false;
  bool is_claimed_ = false;
  std::string known_;
};

}  // namespace weir::runtime
