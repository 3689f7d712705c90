#include "cases/slips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::cases {
namespace {

using Names = std::vector<std::string>;
using Spelling = std::pair<std::string_view, std::string_view>;

/// What a record file calls a member, and what a case does.
constexpr std::array record_file_spellings = {
    Spelling{"ts", "timestamp"},
    Spelling{"payload", "value"},
    Spelling{"payload_base64", "value_base64"},
    Spelling{"headers_base64", "headers"},
};

std::string hint_for(const std::string& name, const Names& known) {
  // A mark in front, as in "_outputs" or "//key", is how JSON is commented out.
  const bool starts_with_letter = !name.empty() && to_upper(name[0]) >= 'A' && to_upper(name[0]) <= 'Z';
  if (!starts_with_letter || std::ranges::contains(known, name)) return {};
  for (const auto& [theirs, ours] : record_file_spellings) {
    if (name == theirs && std::ranges::contains(known, ours))
      return fmt::format("that is a record file's word; did you mean {}?", quote(ours));
  }
  return suggest(name, known);
}

void check(const Datum* object, const Names& known, std::string_view place) {
  if (object == nullptr || !object->is(Datum::Kind::object)) return;
  for (const Datum& member : object->items) {
    const std::string hint = hint_for(member.name, known);
    if (!hint.empty())
      throw UsageError(fmt::format("{} has an unknown member {}", place, quote(member.name)), hint);
  }
}

/// Calls `visit` with each item of a list and the words for its place, such as "input 2".
void for_each_in(const Datum* owner, std::string_view member, std::string_view noun, const auto& visit) {
  const Datum* list = owner == nullptr ? nullptr : owner->find(member);
  if (list == nullptr || !list->is(Datum::Kind::list)) return;
  for (std::size_t i = 0; i < list->items.size(); ++i)
    visit(list->items[i], fmt::format("{} {}", noun, i + 1));
}

/// `names`, and each ending after "key" and after "value".
Names with_sides(Names names, std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    names.push_back(fmt::format("key{}", ending));
    names.push_back(fmt::format("value{}", ending));
  }
  return names;
}

void check_record(const Datum& record, const std::string& place) {
  static const Names known =
      with_sides({"topic", "timestamp", "headers", "window", "stream", "partition"},
                 {"", "_base64", "Schema", "SchemaFile", "SchemaId", "SchemaReferences"});
  check(&record, known, place);
  for_each_in(&record, "headers", place + ", header", [](const Datum& header, const std::string& inner) {
    check(&header, {"KEY", "VALUE", "TEXT", "key", "value", "text"}, inner);
  });
}

void check_topic(const Datum& topic, const std::string& place) {
  static const Names known =
      with_sides({"name"}, {"Format", "Subject", "Schema", "SchemaFile", "SchemaId", "SchemaReferences"});
  check(&topic, known, place);
}

void check_source(const Datum& source, const std::string& place) {
  check(&source, with_sides({"name", "type", "schema", "isSource"}, {"Format", "Features"}), place);
  for (const std::string_view member : {"keyFormat", "valueFormat"}) {
    check(source.find(member), {"format", "features", "properties", "windowType", "windowSize"},
          fmt::format("the {} of {}", member, place));
  }
}

}  // namespace

void refuse_slips(const Datum& body) {
  check(&body,
        {"name", "script", "statements", "inputs", "outputs", "emptyTopics", "topics", "properties", "format",
         "config", "post", "expectedException"},
        "the case");
  for_each_in(&body, "inputs", "input", check_record);
  for_each_in(&body, "outputs", "output", check_record);
  for_each_in(&body, "topics", "topic", check_topic);
  check(body.find("expectedException"), {"type", "message", "messageContains"}, R"("expectedException")");
  check(body.find("post"), {"sources", "topics"}, R"("post")");
  for_each_in(body.find("post"), "sources", "source", check_source);
}

}  // namespace weir::cases
