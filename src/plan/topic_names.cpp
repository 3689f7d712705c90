#include "plan/topic_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "base/topic_name.hpp"

namespace weir::plan {

TopicSettings topic_named(const std::string& name, Span span) {
  if (is_valid_topic_name(name)) return {.name = name, .span = span};
  throw ScriptError(
      span, quote(name) + " is not a valid topic name",
      fmt::format(R"(Kafka allows 1 to {} letters, digits, ".", "_" and "-")", max_topic_name_length));
}

std::string default_dead_letter_topic(std::string_view group) {
  constexpr std::string_view suffix = "-dead-letters";
  std::string name(group.substr(0, max_topic_name_length - suffix.size()));
  std::ranges::replace_if(name, std::not_fn(is_topic_character), '_');
  return name.append(suffix);
}

}  // namespace weir::plan
