#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/record.hpp"
#include "redrive/triage.hpp"
#include "runtime/redelivery.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::kafka {

/// What `weir redrive` does on the cluster. Its calls come in this order, and may throw RunError.
class RedriveDesk {
 public:
  virtual ~RedriveDesk() = default;

  /// Notes where the dead-letter topics end, so that no letter which this redrive causes is read by it.
  /// One that does not exist is left out, unless it `is_needed`.
  virtual void choose_topics(std::span<const std::string> topics, bool is_needed) = 0;
  /// Only for sending. It fences any other sender of the group, and settles what that left open.
  virtual void take_over() = 0;
  /// Hands over all that was ever sent, as pending, done or unknown.
  virtual void read_sent(const std::function<void(const runtime::Redelivery&, redrive::Status)>& take) = 0;

  /// Hands over the records of the chosen topics.
  virtual void read_letters(const std::function<void(const Record&)>& take) = 0;
  /// Why the group would never take the record in, or empty.
  [[nodiscard]] virtual std::string obstacle(const Record& record) = 0;
  /// False if the entry is too large. It may be held back until finish().
  [[nodiscard]] virtual bool send(const runtime::Redelivery& again) = 0;

  /// Returns once a run that starts now would find all that was sent.
  virtual void finish() = 0;
};

/// Reaches the cluster. The options and the topology, which is empty without a script, must outlive the
/// result. `stop` says whether to give up.
std::unique_ptr<RedriveDesk> open_redrive_desk(const Options& options, const runtime::Topology& topology,
                                               std::function<bool()> stop);

}  // namespace weir::kafka
