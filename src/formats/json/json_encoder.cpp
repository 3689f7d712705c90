#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/short_bytes.hpp"
#include "base/text.hpp"
#include "formats/common/coercion.hpp"
#include "formats/common/field_matching.hpp"
#include "formats/common/reading.hpp"
#include "formats/json/json_codec.hpp"
#include "formats/json/place.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"
#include "types/temporal.hpp"

namespace weir::formats {
namespace {

using Form = Place::Form;

struct Writing : FaultTrail {
  Buffer out;
  std::string digits;
  Arena arena;

  /// Lets a writer give up once the text is too large.
  [[nodiscard]] bool has_room() const { return out.view().size() <= limits::record_bytes; }
};

std::string label_of(std::string_view name) {
  std::string label;
  json::append_string(label, name);
  return label + ':';
}

/// Whether a place takes values of the type as they are written without a schema.
bool takes_as_is(const Type& type, const Type& wanted) {
  // A JSON number holds any digits, and text is how JSON has always carried bytes.
  return (type.is_numeric() && wanted.is(TypeKind::double_precision)) ||
         (type.is(TypeKind::bytes) && wanted.is(TypeKind::string));
}

/// Writes one type as JSON, as a place in a schema has it. `path` names it in errors.
class Writer {
 public:
  Writer(const Type& type, const Place& place, const std::string& path) : kind_(type.kind()) {
    const Form form = place.form == Form::recursive ? Form::any : place.form;
    if (type.is(TypeKind::null)) return;
    if (is_union(type)) {
      bind_union(type, place, path);
    } else if (form == Form::choice || (form == Form::any && !type.is_nested())) {
      bind_freely(type, path);
    } else if (!type.is_nested()) {
      bind_scalar(type, place, path);
    } else if (type.is(TypeKind::structure) && form == Form::object) {
      bind_properties(type, place, path);
    } else {
      bind_container(type, place, path);
    }
  }

  [[gnu::always_inline]] bool write(Value value, Writing& writing) const {
    if (value.is_null()) {
      writing.out += "null";
      return true;
    }
    if (is_special_) [[unlikely]]
      return write_special(value, writing);
    // Most values are text or whole numbers.
    if (kind_ == TypeKind::string) {
      json::append_string(writing.out, value.as_text());
    } else if (kind_ == TypeKind::bigint || kind_ == TypeKind::integer) {
      json::append_integer(writing.out, value.as_integer());
    } else {
      return kind_ == TypeKind::structure ? write_struct(value.as_items(), writing)
                                          : write_plain(value, writing);
    }
    return true;
  }

 private:
  /// One member of an object: a field, or a constant if it has no position.
  struct Member {
    std::string name;
    std::string label;  // `"NAME":`, escaped once
    std::optional<std::size_t> position;
    bool omits_null = false;
  };

  [[noreturn]] static void refuse(const Type& type, const Place& place, const std::string& path) {
    throw UsageError(fmt::format("{} is {}, and the JSON Schema has {} there",
                                 path.empty() ? "the value" : path, type.to_string(),
                                 place.type().value_or(Type()).to_string()));
  }

  static std::string within(const std::string& path, const std::string& name) {
    return path.empty() ? spell_name(name) : path + "->" + spell_name(name);
  }

  /// The schema has no one type here, so only validation can judge.
  void bind_freely(const Type& type, const std::string& path) {
    if (type.is_nested()) bind_container(type, Place(), path);
  }

  void bind_scalar(const Type& type, const Place& place, const std::string& path) {
    if (place.form != Form::scalar) refuse(type, place, path);
    if (place.scalar.is(TypeKind::null) || takes_as_is(type, place.scalar)) return;
    if (place.is_date_time && type.is(TypeKind::timestamp)) {
      is_special_ = true;
      return;
    }
    coercion_ = Coercion::between(type, place.scalar);
    if (!coercion_) refuse(type, place, path);
    kind_ = place.scalar.kind();
    is_special_ = !coercion_->is_identity();
  }

  void bind_union(const Type& type, const Place& place, const std::string& path) {
    is_special_ = true;
    const Place anything;
    const bool is_same = place.form == Form::choice && place.children.size() == type.fields().size();
    for (const Field& branch : type.fields())
      children_.emplace_back(branch.type, is_same ? place.children[children_.size()] : anything, path);
  }

  void bind_container(const Type& type, const Place& place, const std::string& path) {
    const Place anything;
    const bool is_free = place.form == Form::any || place.form == Form::recursive ||
                         (place.form == Form::object && type.is(TypeKind::map));
    const bool fits = type.is(TypeKind::array) ? place.form == Form::array
                                               : place.form == Form::map ||
                                                     (place.form == Form::entries && type.is(TypeKind::map));
    if (!is_free && !fits) refuse(type, place, path);
    const Place& held = is_free ? anything : place.children.back();
    if (type.is(TypeKind::structure)) {
      for (std::size_t i = 0; i < type.fields().size(); ++i)
        add_member(type.fields()[i].written_name(), type, i, held, path);
      return;
    }
    is_special_ = place.form == Form::entries;
    // The name of a member is text, whatever the type of the key.
    const Place name{.form = Form::scalar, .scalar = Type(TypeKind::string)};
    if (type.is(TypeKind::map))
      children_.emplace_back(type.key(), is_special_ ? place.children.front() : name, path);
    children_.emplace_back(type.element(), held, path);
  }

  void bind_properties(const Type& type, const Place& object, const std::string& path) {
    std::vector<std::string> names;
    names.reserve(object.children.size());
    for (const Place& property : object.children) names.push_back(property.name);
    const std::vector<std::optional<std::size_t>> matches = match_fields(type.fields(), names);

    std::vector<std::optional<std::size_t>> positions(names.size());
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const Field& field = type.fields()[i];
      if (matches[i] && !positions[*matches[i]]) {
        positions[*matches[i]] = i;
      } else if (!matches[i] && object.is_open) {
        others.push_back(i);
      } else {
        throw UsageError(fmt::format("the JSON Schema has no property for {}", within(path, field.name)),
                         matches[i] ? "another column has that one" : suggest(field.name, names));
      }
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (positions[i]) {
        add_member(names[i], type, *positions[i], object.children[i], path);
      } else {
        add_constant(object.children[i], path);
      }
    }
    for (const std::size_t i : others) add_member(type.fields()[i].written_name(), type, i, Place(), path);
  }

  void add_member(const std::string& name, const Type& type, std::size_t position, const Place& place,
                  const std::string& path) {
    const Field& field = type.fields()[position];
    members_.push_back(
        {.name = name, .label = label_of(name), .position = position, .omits_null = !place.is_nullable});
    children_.emplace_back(field.type, place, within(path, field.name));
  }

  void add_constant(const Place& property, const std::string& path) {
    if (!property.is_required) return;
    if (property.default_json.empty()) {
      throw UsageError(fmt::format("the JSON Schema requires {}{}, which has neither a column nor a default",
                                   quote(property.name), path.empty() ? "" : " in " + path));
    }
    members_.push_back({.label = label_of(property.name) + property.default_json});
    children_.emplace_back(Type(), property, path);
  }

  bool write_plain(Value value, Writing& writing) const {
    Buffer& out = writing.out;
    switch (kind_) {
      case TypeKind::boolean: out += value.as_boolean() ? "true" : "false"; break;
      case TypeKind::double_precision: write_double(value.as_double(), writing); break;
      case TypeKind::decimal:
        writing.digits.clear();
        value.as_decimal().append_to(writing.digits);
        out += writing.digits;
        break;
      case TypeKind::string: json::append_string(out, value.as_text()); break;
      case TypeKind::bytes:
        base64::append(out += '"', value.as_text());
        out += '"';
        break;
      case TypeKind::array: return write_array(value.as_items(), writing);
      case TypeKind::map: return write_map(value.as_items(), writing);
      case TypeKind::structure: return write_struct(value.as_items(), writing);
      default: json::append_integer(out, value.as_integer());
    }
    return true;
  }

  [[gnu::noinline]] bool write_special(Value value, Writing& writing) const {
    if (coercion_) {
      const Value coerced = (*coercion_)(value, writing.arena);
      return coerced.is_null() ? writing.fail(FaultStage::encode, coercion_->describe_failure(value))
                               : write_plain(coerced, writing);
    }
    if (kind_ == TypeKind::map) return write_entries(value.as_items(), writing);
    if (kind_ == TypeKind::structure) return write_union(value.as_items(), writing);
    writing.digits = '"';
    temporal::append_timestamp(writing.digits, value.as_integer());
    writing.out += writing.digits.append("Z\"");
    return true;
  }

  /// JSON has no NaN or infinity, so those are strings, which read back as DOUBLE.
  static void write_double(double number, Writing& writing) {
    const std::string_view mark = std::isfinite(number) ? "" : "\"";
    writing.digits = mark;
    append_double(writing.digits, number);
    writing.out += writing.digits.append(mark);
  }

  bool write_array(std::span<const Value> items, Writing& writing) const {
    writing.out += '[';
    for (std::size_t i = 0; i < items.size() && writing.has_room(); ++i) {
      if (i > 0) writing.out += ',';
      if (!children_.back().write(items[i], writing)) return writing.fail_within(std::to_string(i));
    }
    writing.out += ']';
    return true;
  }

  bool write_map(std::span<const Value> items, Writing& writing) const {
    writing.out += '{';
    for (std::size_t i = 0; i < items.size() && writing.has_room(); i += 2) {
      if (i > 0) writing.out += ',';
      if (!children_.front().write(items[i], writing)) return false;
      writing.out += ':';
      if (children_.back().write(items[i + 1], writing)) continue;
      return writing.fail_within(children_.front().is_special_ ? std::to_string(i / 2)
                                                               : printable(items[i].as_text()));
    }
    writing.out += '}';
    return true;
  }

  bool write_entries(std::span<const Value> items, Writing& writing) const {
    writing.out += '[';
    for (std::size_t i = 0; i < items.size() && writing.has_room(); i += 2) {
      writing.out += i > 0 ? R"(,{"key":)" : R"({"key":)";
      if (!children_.front().write(items[i], writing)) return writing.fail_within(std::to_string(i / 2));
      writing.out += R"(,"value":)";
      if (!children_.back().write(items[i + 1], writing)) return writing.fail_within(std::to_string(i / 2));
      writing.out += '}';
    }
    writing.out += ']';
    return true;
  }

  bool write_struct(std::span<const Value> fields, Writing& writing) const {
    char separator = '{';
    for (std::size_t i = 0; i < members_.size() && writing.has_room(); ++i) {
      const Member& member = members_[i];
      if (member.omits_null && fields[*member.position].is_null()) continue;
      char* start = writing.out.room(1 + member.label.size());
      *start = std::exchange(separator, ',');
      writing.out.end_at(copy_bytes(member.label, start + 1));
      if (member.position && !children_[i].write(fields[*member.position], writing))
        return writing.fail_within(member.name);
    }
    if (separator == '{') writing.out += separator;
    writing.out += '}';
    return true;
  }

  bool write_union(std::span<const Value> branches, Writing& writing) const {
    if (std::ranges::count(branches, false, &Value::is_null) > 1)
      return writing.fail(FaultStage::encode, "more than one branch of the union has a value");
    const auto taken = std::ranges::find(branches, false, &Value::is_null);
    if (taken == branches.end()) return write(Value(), writing);
    return children_[static_cast<std::size_t>(taken - branches.begin())].write(*taken, writing);
  }

  TypeKind kind_;
  bool is_special_ = false;  // coerced, a union, a map as entries, or a TIMESTAMP as RFC 3339
  std::optional<Coercion> coercion_;
  std::vector<Writer> children_;
  std::vector<Member> members_;
};

class JsonEncoder final : public Encoder {
 public:
  JsonEncoder(const Layout& layout, const Place& root)
      : writer_(layout.wrapped ? Type::structure(layout.columns) : layout.columns.front().type, root, ""),
        wrapped_(layout.wrapped) {}

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    const Value value = wrapped_ ? Value::of_items(columns) : columns.front();
    out.reset();
    if (value.is_null()) return std::nullopt;
    writing_.out.clear();
    writing_.arena.reset();
    if (!writer_.write(value, writing_)) return writing_.take_fault();
    if (!writing_.has_room()) {
      return Fault{
          .stage = FaultStage::encode,
          .message = "the result is larger than the limit of " + describe_bytes(limits::record_bytes)};
    }
    out = writing_.out.view();
    return std::nullopt;
  }

 private:
  Writer writer_;
  bool wrapped_;
  Writing writing_;
};

}  // namespace

std::unique_ptr<Encoder> make_json_encoder(const Layout& layout) {
  return make_json_encoder(layout, Place());
}

std::unique_ptr<Encoder> make_json_encoder(const Layout& layout, const Place& root) {
  return std::make_unique<JsonEncoder>(layout, root);
}

}  // namespace weir::formats
