#include "formats/protobuf/decoding_plan.hpp"

#include <map>
#include <optional>
#include <utility>

#include "base/limits.hpp"
#include "formats/protobuf/well_known.hpp"

namespace weir::formats::protobuf {
namespace {

using Shape = Reader::Shape;

/// Rules for field numbers below this are found by index.
constexpr std::uint32_t near_numbers = 128;

void convert_from(const Type& held, Shape shape, Reader& reader) {
  if (const std::optional<Coercion> coercion = Coercion::between(held, reader.type)) {
    reader.shape = shape;
    reader.coercion = *coercion;
  }
}

void plan_scalar(const MessageField& written, const MessageField& wanted, Reader& reader) {
  Type held = written.value_type();
  const bool may_be_enum = written.kind == Kind::enumeration || written.kind == Kind::int32;
  if (may_be_enum && (written.enumeration != nullptr || wanted.enumeration != nullptr)) {
    reader.kind = Kind::int32;
    held = Type(TypeKind::integer);
    if (!reader.type.is_numeric()) {
      reader.kind = Kind::enumeration;
      held = Type(TypeKind::string);
      for (const Enum* names : {wanted.enumeration, written.enumeration}) {
        if (names != nullptr) reader.enums.push_back(names);
      }
      reader.unknown_prefix = reader.enums.front()->unknown_prefix();
    }
  } else if (needs_wide_integer(written.kind, reader.type)) {
    reader.is_wide = true;
    held = wide_integer_type();
  } else if (written.kind == Kind::string && reader.type.is(TypeKind::bytes)) {
    reader.kind = Kind::bytes;
  }
  convert_from(held, Shape::scalar, reader);
}

/// Each decimal brings its own scale. This type differs from the column's, so that all are fitted.
Type any_decimal(const Type& column) {
  return Type::decimal(limits::decimal_digits, column.scale() == 0 ? 1 : 0);
}

const Message& message_of(const MessageField& wanted, const MessageField& written) {
  return wanted.message != nullptr ? *wanted.message : *written.message;
}

/// For one occurrence of a field.
Reader plan_element(const MessageField& written, const MessageField& wanted, const Type& type) {
  Reader reader;
  reader.kind = written.kind;
  reader.type = type;
  reader.written = &written;
  if (written.message == nullptr) {
    plan_scalar(written, wanted, reader);
    return reader;
  }
  const Message& message = *written.message;
  if (type.is(TypeKind::structure)) {
    reader.shape = Shape::record;
    reader.message = plan_decoding(message, message_of(wanted, written), type.fields(), {});
  } else if (message.meaning != Meaning::record && !type.is_nested()) {
    reader.message = plan_decoding(message, message, part_columns(message, type), {});
    if (message.meaning == Meaning::wrapper) {
      reader.shape = Shape::well_known;
    } else {
      const bool is_decimal = message.meaning == Meaning::decimal;
      convert_from(is_decimal ? any_decimal(type) : written.value_type(), Shape::well_known, reader);
    }
  }
  return reader;
}

std::unique_ptr<MessagePlan> plan_entry(const Message& written, const Message& wanted, const Type& map) {
  const std::vector<Field> columns = {{.name = "key", .type = map.key()},
                                      {.name = "value", .type = map.element()}};
  std::unique_ptr<MessagePlan> plan =
      plan_decoding(written, wanted.is_entry() ? wanted : written, columns, {});
  for (Column& column : plan->columns) {
    if (column.position == 0 || written.is_map_entry) column.has_default = true;
  }
  return plan;
}

Reader plan_field(const MessageField& written, const MessageField& wanted, const Type& type) {
  if (!written.is_repeated && !wanted.is_repeated) return plan_element(written, wanted, type);
  Reader reader;
  reader.kind = written.kind;
  reader.type = type;
  reader.written = &written;
  if (type.is(TypeKind::array)) {
    reader.shape = Shape::array;
    reader.element = std::make_unique<Reader>(plan_element(written, wanted, type.element()));
  } else if (type.is(TypeKind::map) && written.message != nullptr && written.message->is_entry()) {
    reader.shape = Shape::map;
    reader.message = plan_entry(*written.message, message_of(wanted, written), type);
  }
  return reader;
}

class Planner {
 public:
  Planner(const Message& writer, const Message& reader) : reader_(reader) {
    for (const MessageField& field : writer.fields) add_rule(field, writer_oneofs_);
  }

  void add_field(const MessageField& field, const Type& type, std::size_t position) {
    plan_->columns.push_back(column_for(field, type, position));
  }

  void add_oneof(std::size_t oneof, const Type& type, std::size_t position) {
    if (!type.is(TypeKind::structure)) {
      // The column takes whichever member is set.
      for (const MessageField& field : reader_.fields) {
        if (field.oneof == oneof) add_field(field, type, position);
      }
      return;
    }
    OneofColumn column{.position = position, .width = type.fields().size()};
    const std::vector<const MessageField*> members = reader_.match_members(oneof, type.fields());
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (members[i] != nullptr) column.members.push_back(column_for(*members[i], type.fields()[i].type, i));
    }
    plan_->oneofs.push_back(std::move(column));
  }

  std::unique_ptr<MessagePlan> finish() {
    for (auto& [number, rule] : rules_) {
      if (rule.field->is_required) {
        if (rule.cell == no_cell) rule.cell = new_cell();
        plan_->required.push_back(rule);
      }
      if (number < near_numbers) plan_->rules.resize(number);
      (number < near_numbers ? plan_->rules : plan_->far_rules).push_back(rule);
    }
    return std::move(plan_);
  }

 private:
  using OneofCells = std::map<std::size_t, std::uint32_t>;

  std::uint32_t new_cell() {
    plan_->cells.emplace_back();
    return static_cast<std::uint32_t>(plan_->cells.size() - 1);
  }

  /// Keeps the rule that the number already has.
  Rule& add_rule(const MessageField& field, OneofCells& oneofs) {
    const auto [entry, is_new] = rules_.try_emplace(field.number);
    Rule& rule = entry->second;
    if (!is_new) return rule;
    const Wire wire = wire_of(field.kind);
    rule.field = &field;
    rule.wires = Rule::bit(wire);
    if (field.is_repeated && is_number(wire)) rule.wires |= Rule::bit(Wire::delimited);
    if (field.oneof) {
      std::uint32_t& cell = oneofs[*field.oneof];
      if (cell == no_cell) cell = new_cell();
      rule.oneof_cell = cell;
    }
    return rule;
  }

  Column column_for(const MessageField& wanted, const Type& type, std::size_t position) {
    Rule& rule = add_rule(wanted, reader_oneofs_);
    const MessageField& written = *rule.field;
    const bool is_list = written.is_repeated || wanted.is_repeated;
    if (rule.cell == no_cell) rule.cell = new_cell();
    rule.keeps_pieces = is_list || written.message != nullptr;

    Column column{.name = wanted.name, .position = position, .cell = rule.cell};
    column.reader = plan_field(written, wanted, type);
    column.has_default = is_list || (written.message == nullptr && !wanted.oneof &&
                                     !(written.has_presence && wanted.has_presence));
    return column;
  }

  const Message& reader_;
  std::unique_ptr<MessagePlan> plan_ = std::make_unique<MessagePlan>();
  std::map<std::uint32_t, Rule> rules_;
  OneofCells writer_oneofs_;
  OneofCells reader_oneofs_;
};

}  // namespace

std::unique_ptr<MessagePlan> plan_decoding(const Message& writer, const Message& reader,
                                           std::span<const Field> columns, const std::vector<bool>& skipped) {
  Planner planner(writer, reader);
  const std::vector<std::optional<std::size_t>> matches = reader.match(columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!matches[i] || (!skipped.empty() && skipped[i])) continue;
    if (*matches[i] < reader.fields.size()) {
      planner.add_field(reader.fields[*matches[i]], columns[i].type, i);
    } else {
      planner.add_oneof(*matches[i] - reader.fields.size(), columns[i].type, i);
    }
  }
  return planner.finish();
}

}  // namespace weir::formats::protobuf
