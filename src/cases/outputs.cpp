#include "cases/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cases/records.hpp"

namespace weir::cases {
namespace {

using Kind = Datum::Kind;
using Lines = std::vector<std::string>;
using memory::Message;

std::string show_bytes(Bytes bytes) {
  if (!bytes) return "null";
  const Datum datum = text_or_bytes(*bytes);
  return (datum.is(Kind::bytes) ? "Base64 " : "") + datum.shown();
}

std::string show_headers(const Headers& headers) {
  std::string text;
  for (const auto& [name, value] : headers) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", quote(name), show_bytes(value));
  }
  return headers.empty() ? "none" : text;
}

std::string show_window(const std::optional<KeyWindow>& window) {
  if (!window) return "none";
  return fmt::format("a {} window from {} to {}", window->is_session ? "session" : "time",
                     window->bounds.start, window->bounds.end);
}

/// Protobuf has no null for bytes, so a case may expect one where there are none.
void allow_null_bytes(const Datum& expected, Datum& found) {
  for (const Datum& member : expected.items) {
    for (Datum& other : found.items) {
      if (member.is(Kind::null) && other.is(Kind::bytes) && other.text.empty() &&
          equals_ignoring_case(member.name, other.name)) {
        other.kind = Kind::null;
      }
    }
  }
}

/// One message, read for comparing with one record of a case.
class Reading {
 public:
  Reading(const Datum& expected, const Message& message, const runtime::Pipeline& pipeline,
          CaseRegistry& schemas)
      : expected_(expected),
        message_(message),
        schemas_(schemas),
        letter_(as_dead_letter(message, pipeline.topology())),
        key_(message.key) {
    const std::string& sink = message.routed_from.empty() ? message.topic : message.routed_from;
    stream_ = stream_for(expected, pipeline.plan(), letter_ ? letter_->topic : sink);
    if (stream_ == nullptr || !stream_->window || !key_) return;
    if (const std::optional<Window> bounds = stream_->window->take_from(*key_)) {
      window_ = KeyWindow{.bounds = *bounds, .is_session = !stream_->window->size_millis};
    }
  }

  [[nodiscard]] std::string shown() const {
    const auto show = [&](bool is_key) {
      try {
        return read(is_key).shown();
      } catch (const UsageError&) {
        return show_bytes(is_key ? key_ : Bytes(message_.value));
      }
    };
    return fmt::format("key {}, value {}", show(true), show(false));
  }

  [[nodiscard]] Lines differences(Comparison comparison, bool compares_time_zero) const {
    Lines lines;
    compare_side(true, comparison, lines);
    compare_side(false, comparison, lines);

    const std::optional<KeyWindow> window = window_in(expected_);
    const bool skips_window = !window && (letter_ || raw_bytes_in(expected_, true));
    if (!skips_window && show_window(window) != show_window(window_)) {
      lines.push_back(
          fmt::format("window: expected {}, found {}", show_window(window), show_window(window_)));
    }
    const std::optional<std::int64_t> time = expected_.find_integer("timestamp");
    if (time && *time != message_.timestamp && (*time != 0 || compares_time_zero)) {
      lines.push_back(fmt::format("timestamp: expected {}, found {}", *time, message_.timestamp));
    }
    const Headers headers = headers_in(expected_);
    const auto is_there = [&](const auto& header) { return std::ranges::contains(message_.headers, header); };
    if (letter_ ? !std::ranges::all_of(headers, is_there) : headers != message_.headers) {
      lines.push_back(fmt::format("headers: expected {}, found {}", show_headers(headers),
                                  show_headers(message_.headers)));
    }
    return lines;
  }

 private:
  [[nodiscard]] const formats::Layout* layout_of(bool is_key) const {
    if (stream_ == nullptr) return nullptr;
    if (letter_) return is_key ? &stream_->key : &stream_->value;
    return is_key ? &stream_->writing.key : &stream_->writing.value;
  }

  /// Throws UsageError.
  [[nodiscard]] Datum read(bool is_key) const {
    if (!is_key && letter_ && letter_->json) return *letter_->json;
    const Bytes bytes = is_key ? key_ : Bytes(message_.value);
    if (!bytes) return {};
    if (stream_ == nullptr) return text_or_bytes(*bytes);
    try {
      return deserialize(*bytes, *layout_of(is_key), schemas_);
    } catch (const UsageError&) {
      if (!letter_) throw;
      return text_or_bytes(*bytes);  // that may be why it is a dead letter
    }
  }

  /// Makes up for what the format cannot say.
  static void align(const Datum& expected, const formats::Layout& layout, Datum& found) {
    if (traits_of(layout.format).language == formats::Language::protobuf) allow_null_bytes(expected, found);
    if (layout.is_raw() && expected.is_nested() && found.is(Kind::text)) {
      found = Datum::parse(found.text).value_or(found);
    }
  }

  void compare_side(bool is_key, Comparison comparison, Lines& lines) const {
    const std::string side = side_of(is_key);
    const OwnedBytes& bytes = is_key ? message_.key : message_.value;
    if (const OwnedBytes raw = raw_bytes_in(expected_, is_key)) {
      if (raw == bytes) return;
      lines.push_back(fmt::format("{}_base64: expected {}, found {}", side, base64::encode(*raw),
                                  bytes ? base64::encode(*bytes) : "null"));
      return;
    }
    const Datum* listed = expected_.find(side);
    if (listed == nullptr && letter_) return;
    const Datum expected = listed != nullptr ? *listed : Datum{};
    comparison.allows_more_members = !is_key && letter_ && letter_->json;
    try {
      Datum found = read(is_key);
      if (stream_ != nullptr) align(expected, *layout_of(is_key), found);
      compare(expected, found, side, comparison, lines);
    } catch (const UsageError& error) {
      lines.push_back(fmt::format("{}: expected {}, found {}, which cannot be read: {}", side,
                                  expected.shown(), show_bytes(bytes), error.what()));
    }
  }

  const Datum& expected_;
  const Message& message_;
  CaseRegistry& schemas_;
  std::optional<DeadLetter> letter_;
  const plan::Stream* stream_ = nullptr;
  Bytes key_;  // without its window
  std::optional<KeyWindow> window_;
};

class Checker {
 public:
  Checker(const Topics& topics, const runtime::Pipeline& pipeline, CaseRegistry& schemas,
          Comparison comparison)
      : topics_(topics), pipeline_(pipeline), schemas_(schemas), comparison_(comparison) {}

  void check(const std::string& topic, const std::vector<const Datum*>& expected) {
    std::vector<const Message*> found;
    for (const std::vector<Message>* messages : {&topics_.fed, &topics_.written}) {
      for (const Message& message : *messages) {
        if (message.topic == topic) found.push_back(&message);
      }
    }
    if (found.empty()) check_name(topic, !expected.empty());
    if (found.size() != expected.size()) {
      lines_.push_back(
          fmt::format("{}: expected {}, found {}", topic, count_of(expected.size(), "record"), found.size()));
    }
    for (std::size_t i = 0; i < std::max(found.size(), expected.size()); ++i) {
      const std::string place = fmt::format("{}, record {}", topic, i + 1);
      if (i >= found.size()) {
        lines_.push_back(fmt::format("{} is missing: {}", place, expected[i]->shown()));
      } else if (i >= expected.size()) {
        const Datum nothing;
        lines_.push_back(fmt::format("{} is one too many: {}", place,
                                     Reading(nothing, *found[i], pipeline_, schemas_).shown()));
      } else {
        check_record(place, Reading(*expected[i], *found[i], pipeline_, schemas_));
      }
    }
  }

  [[nodiscard]] Lines take() && { return std::move(lines_); }

 private:
  void check_record(const std::string& place, const Reading& reading) {
    // Rows of INSERT ... VALUES have the wall clock's time, for which ksqlDB's cases write 0.
    for (const std::string& line : reading.differences(comparison_, !topics_.fed.empty())) {
      lines_.push_back(fmt::format("{}: {}", place, line));
    }
  }

  /// A topic whose name is misspelled is always empty.
  void check_name(const std::string& topic, bool expects_records) {
    const runtime::Topology& topology = pipeline_.topology();
    std::vector<std::string> names = topics_of(pipeline_);
    if (std::ranges::contains(names, topic)) {
      const std::optional<runtime::TopicId> id = topology.find_topic(topic);
      if (id && topology.topics[*id].is_input())
        lines_.push_back(fmt::format("the script only reads the topic {}", quote(topic)));
      return;
    }
    std::string hint = dead_letter_hint(topic);
    // A router may write to any name, so only one that is plainly meant for a fixed topic is a slip.
    const auto differs_in_case = [&](const std::string& name) { return equals_ignoring_case(name, topic); };
    const bool may_be_routed = std::ranges::any_of(topology.topics, &runtime::Topic::is_router) &&
                               hint.empty() && std::ranges::none_of(names, differs_in_case);
    if (may_be_routed && !expects_records) return;
    for (const Message& message : topics_.written) names.push_back(message.topic);
    if (hint.empty()) hint = suggest(topic, names);
    lines_.push_back(
        fmt::format("the script writes no topic {}{}{}", quote(topic), hint.empty() ? "" : "; ", hint));
  }

  /// Empty unless the name seems meant for a topic of dead letters.
  [[nodiscard]] std::string dead_letter_hint(const std::string& topic) const {
    constexpr std::string_view ending = "dead-letters";
    const std::string_view last =
        std::string_view(topic).substr(topic.size() - std::min(topic.size(), ending.size()));
    if (suggest(last, std::vector{std::string(ending)}).empty()) return {};
    std::string hint;
    for (const runtime::Topic& each : pipeline_.topology().topics) {
      if (each.takes_dead_letters) hint += (hint.empty() ? "did you mean " : " or ") + quote(each.name);
    }
    return hint.empty() ? hint : hint + "?";
  }

  const Topics& topics_;
  const runtime::Pipeline& pipeline_;
  CaseRegistry& schemas_;
  Comparison comparison_;
  Lines lines_;
};

}  // namespace

std::optional<DeadLetter> as_dead_letter(const Message& message, const runtime::Topology& topology) {
  const std::optional<runtime::TopicId> id = topology.find_topic(message.topic);
  if (!id || !topology.topics[*id].takes_dead_letters) return std::nullopt;

  const auto header = [&](std::string_view name) {
    const std::string full = fmt::format("__connect.errors.{}", name);
    const auto latest = std::views::reverse(message.headers);
    const auto found = std::ranges::find(latest, full, &Headers::value_type::first);
    return found == latest.end() ? std::string() : found->second.value_or("");
  };
  DeadLetter letter;
  letter.json = Datum::parse(message.value.value_or(""));
  const auto member = [&](std::string_view name) {
    const Datum* found = letter.json ? letter.json->find(name) : nullptr;
    return found == nullptr ? std::string() : found->text;
  };
  if (!member("error").empty() && !member("stage").empty() && !member("query").empty()) {
    letter.error = member("error");
    letter.stage = member("stage");
    letter.query = member("query");
    letter.topic = member("topic");
    letter.offset = member("offset");
    return letter;
  }
  letter.json.reset();
  letter.error = header("exception.message");
  letter.stage = header("stage");
  letter.query = header("connector.name");
  letter.topic = header("topic");
  letter.offset = header("offset");
  if (letter.stage.empty()) return std::nullopt;
  return letter;
}

Lines compare_outputs(const Datum& body, const Topics& topics, const runtime::Pipeline& pipeline,
                      CaseRegistry& schemas, Comparison comparison) {
  std::vector<std::pair<std::string, std::vector<const Datum*>>> expected;
  const auto records_on = [&](const std::string& topic) -> std::vector<const Datum*>& {
    const auto found = std::ranges::find(expected, topic, &decltype(expected)::value_type::first);
    return found != expected.end() ? found->second
                                   : expected.emplace_back(topic, std::vector<const Datum*>()).second;
  };
  for (const Datum& record : body.list("outputs", Kind::object)) {
    records_on(record.required_text("topic")).push_back(&record);
  }
  const std::vector<Datum>& empty_topics = body.list("emptyTopics", Kind::text);
  // A case that lists nothing would otherwise pass whatever the script did.
  if (expected.empty() && empty_topics.empty()) {
    for (const Message& message : topics.written) {
      if (!as_dead_letter(message, pipeline.topology())) records_on(message.topic);
    }
  }
  for (const Datum& topic : empty_topics) {
    if (records_on(topic.text).empty()) continue;
    throw UsageError(quote(topic.text) + R"( is in both "outputs" and "emptyTopics")");
  }

  Checker checker(topics, pipeline, schemas, comparison);
  for (const auto& [topic, records] : expected) checker.check(topic, records);
  return std::move(checker).take();
}

}  // namespace weir::cases
