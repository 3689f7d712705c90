#pragma once

#include <memory>
#include <optional>

#include "transport/commit/committer.hpp"
#include "transport/kafka/consumer.hpp"
#include "transport/kafka/producer.hpp"

namespace weir::kafka {

using commit::Committer;
using commit::Outcome;

/// A committer for the offsets of whichever consumer `consumer` holds at the time. That and
/// `diagnostics` must outlive it.
///
/// With a null `consumer` it commits no offsets, and only its transactional id fences it. It then takes
/// that id in prepare() alone, so that its owner can look at what others did with it meanwhile.
std::unique_ptr<Committer> make_committer(Guarantee guarantee, ProducerPlan plan,
                                          std::optional<Consumer>* consumer, Diagnostics& diagnostics);

}  // namespace weir::kafka
