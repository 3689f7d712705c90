#include "formats/protobuf/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/common/field_matching.hpp"

namespace weir::formats::protobuf {
namespace {

/// In the order of Kind.
constexpr auto scalar_names = std::to_array<std::string_view>(
    {"int32", "sint32", "sfixed32", "uint32", "fixed32", "int64", "sint64", "sfixed64", "uint64", "fixed64",
     "float", "double", "bool", "enum", "string", "bytes"});

class Inference {
 public:
  Type structure_of(const Message& message) {
    enter(message);
    std::vector<std::vector<Field>> members(message.oneofs.size());
    std::vector<Field> others;
    for (const MessageField& field : message.fields) {
      if (std::optional<Type> type = type_of(field))
        (field.oneof ? members[*field.oneof] : others).push_back({.name = field.name, .type = *type});
    }
    open_.pop_back();

    // As in ksqlDB, oneofs come first.
    std::vector<Field> fields;
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (!members[i].empty())
        fields.push_back({.name = message.oneofs[i], .type = Type::structure(std::move(members[i]))});
    }
    fields.insert(fields.end(), others.begin(), others.end());
    return Type::structure(std::move(fields));
  }

 private:
  void enter(const Message& message) {
    open_.push_back(&message);
    fields_ += message.fields.size();
    if (open_.size() > limits::binary_depth)
      refuse(fmt::format("nests more than {} messages deep", limits::binary_depth));
    if (fields_ > max_inferred_fields)
      refuse(fmt::format("has more than {} fields at all depths", with_commas(max_inferred_fields)));
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw UsageError(fmt::format("the message {} {}", quote(open_.front()->full_name), reason),
                     "declare the columns that you need");
  }

  std::optional<Type> type_of(const MessageField& field) {
    if (field.message != nullptr && std::ranges::contains(open_, field.message)) return std::nullopt;
    if (!field.is_repeated) return element_of(field);
    if (field.message == nullptr || !field.message->is_entry()) return Type::array(element_of(field));

    enter(*field.message);
    const std::optional<Type> value = type_of(field.message->fields.back());
    open_.pop_back();
    if (!value) return std::nullopt;
    // As in ksqlDB, keys of any type are text, which every other format can write.
    return Type::map(Type(TypeKind::string), *value);
  }

  Type element_of(const MessageField& field) {
    if (field.message != nullptr && field.message->meaning == Meaning::record)
      return structure_of(*field.message);
    if (field.message != nullptr && field.message->meaning == Meaning::wrapper)
      return field.message->fields.front().value_type();
    return field.value_type();
  }

  std::vector<const Message*> open_;
  std::size_t fields_ = 0;
};

}  // namespace

Type MessageField::value_type() const {
  switch (kind) {
    case Kind::int32:
    case Kind::sint32:
    case Kind::sfixed32: return Type(TypeKind::integer);
    case Kind::float32:
    case Kind::float64: return Type(TypeKind::double_precision);
    case Kind::boolean: return Type(TypeKind::boolean);
    case Kind::enumeration:
    case Kind::string: return Type(TypeKind::string);
    case Kind::bytes: return Type(TypeKind::bytes);
    case Kind::message:
    case Kind::group: break;
    default: return Type(TypeKind::bigint);
  }
  switch (message->meaning) {
    case Meaning::timestamp: return Type(TypeKind::timestamp);
    case Meaning::date: return Type(TypeKind::date);
    case Meaning::time: return Type(TypeKind::time);
    default: return decimal.value_or(Type::decimal(default_precision, 0));
  }
}

std::string MessageField::describe() const {
  if (message != nullptr && message->is_map_entry && message->is_entry()) return "map";
  const std::string_view type =
      message != nullptr ? message->full_name : scalar_names[static_cast<std::size_t>(kind)];
  return fmt::format("{}{}", is_repeated ? "repeated " : "", printable(type));
}

bool Message::is_entry() const {
  if (!full_name.ends_with("Entry") || fields.size() != 2 || !oneofs.empty()) return false;
  const MessageField& key = fields.front();
  return key.name == "key" && fields.back().name == "value" && !key.is_repeated &&
         (key.message == nullptr || key.message->meaning != Meaning::record);
}

const MessageField* Message::field_numbered(std::uint32_t number) const {
  const auto found = std::ranges::find(fields, number, &MessageField::number);
  return found == fields.end() ? nullptr : &*found;
}

std::vector<std::optional<std::size_t>> Message::match(std::span<const Field> columns) const {
  std::vector<std::string> names;
  names.reserve(fields.size() + oneofs.size());
  for (const MessageField& field : fields) names.push_back(field.name);
  names.insert(names.end(), oneofs.begin(), oneofs.end());
  return match_fields(columns, names);
}

std::vector<const MessageField*> Message::match_members(std::size_t oneof,
                                                        std::span<const Field> columns) const {
  std::vector<const MessageField*> members;
  std::vector<std::string> names;
  for (const MessageField& field : fields) {
    if (field.oneof != oneof) continue;
    members.push_back(&field);
    names.push_back(field.name);
  }
  std::vector<const MessageField*> matches;
  for (const std::optional<std::size_t> position : match_fields(columns, names))
    matches.push_back(position ? members[*position] : nullptr);
  return matches;
}

Type infer_type(const Message& message) { return Inference().structure_of(message); }

bool needs_wide_integer(Kind kind, const Type& column) {
  return (kind == Kind::uint64 || kind == Kind::fixed64) &&
         (column.is(TypeKind::decimal) || column.is(TypeKind::string) ||
          column.is(TypeKind::double_precision));
}

Type wide_integer_type() { return Type::decimal(20, 0); }

}  // namespace weir::formats::protobuf
