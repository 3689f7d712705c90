#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "formats/common/payload.hpp"
#include "infer/json_schema.hpp"
#include "infer/rows.hpp"
#include "sql/parser.hpp"

namespace weir::infer {
namespace {

using json::Kind;

const Shape* find_member(const Shape& object, std::string_view name) {
  if (const auto exact = object.positions.find(name); exact != object.positions.end())
    return &object.members[exact->second];
  // As the decoder does, for a column that is declared without quotes.
  const auto is_alike = [&](const Shape& member) { return equals_ignoring_case(member.name, name); };
  const auto alike = std::ranges::find_if(object.members, is_alike);
  const bool is_read = alike != object.members.end() && sql::is_plain_name(name) &&
                       std::ranges::count_if(object.members, is_alike) == 1;
  return is_read ? &*alike : nullptr;
}

class JsonRows final : public Rows {
 public:
  Verdict add(std::string_view row, std::int64_t line) override {
    payload_.reset(row);
    const std::optional<json::Value>& value = payload_.json();
    if (!value) return payload_.json_fault();
    learner_.add(*value, line);
    return std::nullopt;
  }

  void settle() override { learner_.settle(); }

  void declare(Times times, Declaration& stream) const override {
    const Shape& root = learner_.shape();
    stream.format = formats::Format::json;
    if (!has_columns()) return stream.add_bare_value(root.type(times), root.doubt());

    std::vector<Field> fields = root.fields(times);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      stream.add(
          {.name = std::move(fields[i].name), .type = fields[i].type, .doubt = root.members[i].doubt()});
    }
    if (const std::uint64_t others = root.values() - root.of(Kind::object).count; others > 0)
      stream.omissions.push_back(
          fmt::format("{} will not fit, for not being an object", count_of(others, "row")));
  }

  [[nodiscard]] std::string json_schema() const override { return json_schema_of(learner_.shape()); }

  Verdict check(std::string_view row, const FieldListener& on_new_field) override {
    payload_.reset(row);
    const std::optional<json::Value>& value = payload_.json();
    if (!value) return std::nullopt;
    path_.clear();
    return value->is(Kind::object) && has_columns() ? check_members(learner_.shape(), *value, on_new_field)
                                                    : check_value(learner_.shape(), *value, on_new_field);
  }

 private:
  /// A stray line among objects must not cost the others their columns.
  [[nodiscard]] bool has_columns() const {
    const Shape& root = learner_.shape();
    return !root.members.empty() && 2 * root.of(Kind::object).count >= root.values();
  }

  Verdict check_value(const Shape& shape, json::Value value, const FieldListener& on_new_field) {
    const Kind kind = shape.sole_kind();
    // The decoder reads a number from a string too.
    if (kind == Kind::number && (value.is(Kind::number) || value.is(Kind::string))) {
      if (!shape.numbers.would_change(value.text())) return std::nullopt;
      return changed_number(path_.empty() ? "value" : path(), shape, value.text());
    }
    if (!value.is(kind)) return std::nullopt;
    if (kind == Kind::object) return check_members(shape, value, on_new_field);
    if (kind != Kind::array || shape.element.empty()) return std::nullopt;
    for (const json::Value element : value.elements()) {
      if (Verdict fault = check_value(shape.element.front(), element, on_new_field)) return fault;
    }
    return std::nullopt;
  }

  Verdict check_members(const Shape& shape, json::Value object, const FieldListener& on_new_field) {
    if (shape.members.empty() && shape.entry.empty()) return std::nullopt;
    for (const json::Member member : object.members()) {
      const Shape* inner = shape.entry.empty() ? find_member(shape, member.name) : &shape.entry.front();
      path_.push_back(member.name);
      if (inner == nullptr) {
        if (!member.value.is(Kind::null)) on_new_field(path());
      } else if (Verdict fault = check_value(*inner, member.value, on_new_field)) {
        return fault;
      }
      path_.pop_back();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string path() const { return fmt::to_string(fmt::join(path_, "->")); }

  formats::Payload payload_;
  ShapeLearner learner_;
  std::vector<std::string_view> path_;
};

}  // namespace

Fault changed_number(std::string_view path, const Shape& shape, std::string_view number) {
  return {.stage = FaultStage::type,
          .message = fmt::format("the sample made {} a {}, which would change {}", quote(path),
                                 shape.numbers.type().to_string(), quote(number))};
}

std::unique_ptr<Rows> make_json_rows() { return std::make_unique<JsonRows>(); }

}  // namespace weir::infer
