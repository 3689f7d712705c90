#include "formats/protobuf/encoding_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/protobuf/well_known.hpp"

namespace weir::formats::protobuf {
namespace {

/// The type that a column's values take on their way into a field.
Type held_type(const MessageField& field, const Type& column) {
  if (field.kind == Kind::enumeration && column.is_numeric()) return Type(TypeKind::integer);
  if (needs_wide_integer(field.kind, column)) return wide_integer_type();
  const Type type = field.value_type();
  // A decimal carries its own scale, so it is fitted only to one that the schema states.
  return type.is(TypeKind::decimal) && column.is(TypeKind::decimal) && !field.decimal ? column : type;
}

std::string within(std::string_view path, std::string_view name) {
  return fmt::format("{}{}{}", path, path.empty() ? "" : "->", name);
}

class Planner {
 public:
  std::vector<Step> plan(const Message& message, std::span<const Field> columns, std::string_view path) {
    open_.push_back(&message);
    std::vector<Step> steps;
    const std::vector<std::optional<std::size_t>> matches = message.match(columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      // A wrapper's value and an entry's key are not names that the script knows.
      const bool is_named = message.meaning != Meaning::wrapper && !message.is_entry();
      const std::string name = is_named || path.empty() ? within(path, columns[i].name) : std::string(path);
      if (!matches[i]) refuse_column(message, name, columns[i]);
      if (*matches[i] < message.fields.size()) {
        steps.push_back(step_for(message.fields[*matches[i]], columns[i].type, name));
        steps.back().column = i;
      } else {
        add_oneof(message, *matches[i] - message.fields.size(), columns[i].type, i, name, steps);
      }
    }
    add_required(message, steps);
    open_.pop_back();
    std::ranges::stable_sort(steps, {}, [](const Step& step) { return step.field->number; });
    return steps;
  }

 private:
  void add_oneof(const Message& message, std::size_t oneof, const Type& type, std::size_t column,
                 std::string_view path, std::vector<Step>& steps) {
    if (!type.is(TypeKind::structure)) {
      throw UsageError(fmt::format("the column {} is {}, but a oneof needs a STRUCT of its members",
                                   quote(path), type.to_string()));
    }
    const std::vector<const MessageField*> members = message.match_members(oneof, type.fields());
    for (std::size_t i = 0; i < members.size(); ++i) {
      const std::string name = within(path, type.fields()[i].name);
      if (members[i] == nullptr) refuse_column(message, name, type.fields()[i]);
      steps.push_back(step_for(*members[i], type.fields()[i].type, name));
      steps.back().column = column;
      steps.back().member = i;
    }
  }

  void add_required(const Message& message, std::vector<Step>& steps) const {
    std::set<const MessageField*> filled;
    for (const Step& step : steps) {
      // A oneof has its own rule: one value a record.
      if (!filled.insert(step.field).second && !step.field->oneof) {
        throw UsageError(fmt::format("two columns stand for the field {} of the message {}",
                                     quote(step.field->name), quote(message.full_name)));
      }
    }
    for (const MessageField& field : message.fields) {
      if (!field.is_required || filled.contains(&field)) continue;
      // No type has a place for a message within itself, so that fails only the records that get here.
      if (!field.declares_default && !std::ranges::contains(open_, field.message)) {
        throw UsageError(fmt::format("the required field {} of the message {} has no column and no default",
                                     quote(field.name), quote(message.full_name)));
      }
      steps.push_back({.field = &field, .needs_value = !field.declares_default});
    }
  }

  Step step_for(const MessageField& field, const Type& type, std::string_view path) {
    Step step{.field = &field,
              .keeps_zero = field.has_presence || field.is_repeated,
              .needs_value = field.is_required && !field.declares_default};
    bool fits = false;
    if (!field.is_repeated) {
      fits = plan_value(step, type, path);
    } else if (type.is(TypeKind::array)) {
      step.shape = Step::Shape::array;
      fits = plan_value(step, type.element(), path);
    } else if (type.is(TypeKind::map) && field.message != nullptr && field.message->is_entry()) {
      plan_map(step, type, path);
      fits = true;
    }
    if (fits) return step;
    throw UsageError(fmt::format("the column {} is {}, which the Protobuf field {} ({}) cannot hold",
                                 quote(path), type.to_string(), quote(field.name), field.describe()));
  }

  void plan_map(Step& step, const Type& type, std::string_view path) {
    const Message& entry = *step.field->message;
    const std::vector<Field> columns = {{.name = "key", .type = type.key()},
                                        {.name = "value", .type = type.element()}};
    step.shape = Step::Shape::map;
    step.steps = plan(entry, columns, path);
    if (!entry.is_map_entry) return;
    for (Step& part : step.steps) part.keeps_zero = part.needs_value = true;
  }

  bool plan_value(Step& step, const Type& type, std::string_view path) {
    const MessageField& field = *step.field;
    if (field.message != nullptr) {
      if (type.is(TypeKind::structure)) {
        step.steps = plan(*field.message, type.fields(), path);
        return true;
      }
      step.meaning = field.message->meaning;
      if (step.meaning == Meaning::record) return false;
      step.steps = plan(*field.message, part_columns(*field.message, type), path);
      if (step.meaning == Meaning::wrapper) return true;
    }
    if (field.enumeration != nullptr) step.unknown_prefix = field.enumeration->unknown_prefix();
    const Type held = held_type(field, type);
    const std::optional<Coercion> coercion = Coercion::between(type, held);
    step.held = held.kind();
    if (coercion) step.coercion = *coercion;
    return coercion.has_value();
  }

  [[noreturn]] static void refuse_column(const Message& message, std::string_view path, const Field& column) {
    std::vector<std::string> names;
    names.reserve(message.fields.size());
    for (const MessageField& field : message.fields) names.push_back(field.name);
    throw UsageError(
        fmt::format("the column {} has no field in the message {}", quote(path), quote(message.full_name)),
        suggest(column.written_name(), names));
  }

  std::vector<const Message*> open_;
};

}  // namespace

std::vector<Step> plan_encoding(const Message& message, std::span<const Field> columns) {
  return Planner().plan(message, columns, "");
}

}  // namespace weir::formats::protobuf
