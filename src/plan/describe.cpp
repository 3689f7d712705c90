#include "plan/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/text.hpp"

namespace weir::plan {
namespace {

class Outline {
 public:
  explicit Outline(const Plan& plan) : plan_(plan) {
    for (const Stage& stage : plan.stages) {
      add(0, "topic " + stage.topic);
      for (const std::size_t print : stage.prints) add(1, "print" + describe(plan.prints[print].sampling));
      for (const Stage::Reader& reader : stage.readers) {
        add_stream(plan.streams[reader.stream]);
        for (const std::size_t query : reader.queries) add_query(plan.queries[query]);
      }
    }
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  static std::string describe(const Sampling& sampling) {
    std::string text = " to standard output";
    if (sampling.interval > 1) text += fmt::format(", one in {}", sampling.interval);
    if (sampling.limit) text += fmt::format(", at most {}", *sampling.limit);
    return text;
  }

  static std::string describe(const DeadLetters& dead_letters) {
    return fmt::format("dead letters to {}{}", dead_letters.topic.name,
                       dead_letters.form == DeadLetters::Form::original ? ", as they came" : "");
  }

  void add(std::size_t depth, std::string_view line) {
    text_.append(2 * depth, ' ').append(printable(line)).append("\n");
  }

  void add_layout(std::size_t depth, std::string_view part, const formats::Layout& layout) {
    std::vector<std::string> columns;
    columns.reserve(layout.columns.size());
    for (const Field& column : layout.columns) {
      columns.push_back(spell_name(column.name) + ' ' + column.type.to_string());
    }
    add(depth, fmt::format("{} {} ({})", part, name_of(layout.format), fmt::join(columns, ", ")));
  }

  void add_layouts(std::size_t depth, const Stream& stream) {
    if (!stream.key.columns.empty()) add_layout(depth, "key", stream.key);
    add_layout(depth, "value", stream.value);
  }

  void add_stream(const Stream& stream) {
    add(1, "stream " + spell_name(stream.name));
    add_layouts(2, stream);
    if (stream.schema) add(2, "validate against the schema " + stream.schema_name);
    for (const std::size_t column : stream.not_null) {
      add(2, fmt::format("require {} NOT NULL", spell_name(stream.column(column).name)));
    }
    for (const Check& check : stream.checks) add(2, "check " + check.condition.label);
    add(2, describe(stream.dead_letters));
  }

  void add_operation(const Filter& filter) { add(3, "where " + filter.condition.label); }

  void add_operation(const Project& project) {
    std::vector<std::string_view> labels;
    labels.reserve(project.columns.size());
    for (const expr::Labelled& column : project.columns) labels.emplace_back(column.label);
    add(3, fmt::format("select {}", fmt::join(labels, ", ")));
  }

  void add_target(const Query& /*query*/, const ToConsole& console) {
    add(3, "write" + describe(console.sampling));
  }

  void add_target(const Query& query, const ToStream& sink) {
    const Stream& stream = plan_.streams[sink.stream];
    add(3, "write to " + stream.topic.name);
    if (sink.keeps_key_bytes) add(4, "key as it came");
    add_layouts(4, stream);
    add(3, describe(query.dead_letters) + (query.rejects_failures ? ", also when an expression fails" : ""));
  }

  void add_query(const Query& query) {
    add(2, "query " + query.name);
    for (const Operation& operation : query.operations) {
      std::visit([this](const auto& known) { add_operation(known); }, operation);
    }
    std::visit([&](const auto& known) { add_target(query, known); }, query.target);
  }

  const Plan& plan_;
  std::string text_;
};

}  // namespace

std::string describe(const Plan& plan) { return Outline(plan).text(); }

}  // namespace weir::plan
