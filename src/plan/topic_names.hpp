#pragma once

#include <string>
#include <string_view>

#include "plan/plan.hpp"

namespace weir::plan {

/// Throws ScriptError unless Kafka would accept the name.
TopicSettings topic_named(const std::string& name, Span span);

/// `<group>-dead-letters`, with "_" for whatever a topic's name cannot hold.
std::string default_dead_letter_topic(std::string_view group);

}  // namespace weir::plan
