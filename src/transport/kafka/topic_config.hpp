#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"
#include "transport/kafka/settings.hpp"

// What follows from topics' configurations. One that could not be read is empty, and stands for
// Kafka's defaults.

namespace weir::kafka {

/// What a batch of one record takes beyond its key, value and headers: at most 84 bytes, and a little
/// for a broker that compresses it again.
inline constexpr std::size_t batch_overhead_bytes = 128;

/// The largest record batch that the topic takes.
std::size_t max_batch_bytes(const Properties& config);

runtime::TopicRules rules_of(const Properties& config);

/// The age, by their own timestamps, at which the topic deletes records, if it is known to.
std::optional<std::int64_t> retention_of(const Properties& config);

/// The configuration with which a new topic takes whatever the topics upstream of it hold.
Properties config_for_new(const runtime::Topic& topic, std::span<const Properties> upstream);

/// The cleanup.policy that a new topic cannot do without, if there is one.
std::optional<std::string> required_policy(const runtime::Topic& topic);

/// Whether an internal topic's cleanup.policy keeps all that its role needs.
bool keeps_enough(runtime::Topic::Role role, const Properties& config);

/// How long a compacted topic keeps a deletion.
std::int64_t tombstone_millis(const Properties& config);

}  // namespace weir::kafka
