#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/common/coercion.hpp"
#include "formats/common/field_index.hpp"
#include "formats/common/reading.hpp"
#include "formats/json/json_codec.hpp"
#include "formats/json/json_scalars.hpp"
#include "formats/json/place.hpp"
#include "json/integers.hpp"
#include "json/shape.hpp"
#include "json/writer.hpp"

namespace weir::formats {
namespace {

using json::Kind;

struct JsonReading : Reading {
  std::string scratch;
  AsString style = AsString::json;
  /// Whether a MAP may be an array of objects with a key and a value.
  bool takes_entries = false;
  /// Whether a field or an element is NULL.
  bool met_null = false;

  bool fail_on(json::Value found, const Type& type) {
    const std::string name = type.is_nested() ? "" : type.to_string() + ", ";
    return fail(FaultStage::type,
                fmt::format("expected {}{}, found {}", name, describe_accepted(type), describe(found)));
  }
};

/// Reads JSON as one type.
class Reader {
 public:
  explicit Reader(Type type, const std::vector<bool>& skipped = {})
      : type_(std::move(type)), integers_(range_of(type_.kind())), is_union_(is_union(type_)) {
    for (const Field& field : type_.fields()) children_.emplace_back(field.type);
    if (type_.is(TypeKind::structure)) {
      index_.emplace(type_.fields(), skipped);
      known_.resize(known_shapes);
    }
  }

  [[gnu::always_inline]] bool read(json::Value json, Value& out, JsonReading& reading) {
    // Most fields are text or whole numbers that need no coercion.
    if (json.is(Kind::string) && type_.is(TypeKind::string)) {
      out = Value::of_text(json.text());
      return true;
    }
    if (std::int64_t number = 0; json::read_usual_integer(json, number) && integers_.holds(number)) {
      out = Value::of_integer(number);
      return true;
    }
    return read_otherwise(json, out, reading);
  }

  /// For a struct. Of several members for one field, the last exact one wins, else the last.
  bool read_fields(json::Value object, std::span<Value> out, JsonReading& reading) {
    if (is_union_) return read_union(object, out, reading);
    if (!object.is(Kind::object)) return reading.fail_on(object, type_);
    const json::Shape shape = json::shape_of(object);
    Places& places = known_[shape % known_shapes];
    if (shape != places.shape || shape == json::unknown_shape) find_fields(object, places);
    for (std::size_t i = 0; i < places.of_field.size(); ++i) {
      const std::uint32_t place = places.of_field[i].name;
      if (place == Found::none) {
        out[i] = Value();
        reading.met_null = true;
        continue;
      }
      const json::Node* name = object.node() + place;
      if (!children_[i].read(json::Value(name + 1), out[i], reading))
        return reading.fail_within(json::Value(name).text());
    }
    return true;
  }

 private:
  struct Found {
    static constexpr std::uint32_t none = 0;
    /// In nodes from the object's own.
    std::uint32_t name = none;
    FieldIndex::Match match = FieldIndex::Match::none;
  };
  struct Places {
    json::Shape shape = json::unknown_shape;
    std::vector<Found> of_field;
  };
  static constexpr std::size_t known_shapes = 16;

  [[gnu::noinline]] void find_fields(json::Value object, Places& places) const {
    places.shape = json::shape_of(object);
    places.of_field.assign(children_.size(), Found());
    for (const json::Member member : object.members()) {
      index_->look_up(member.name, [&](std::size_t position, FieldIndex::Match match) {
        Found& place = places.of_field[position];
        if (match >= place.match)
          place = {.name = static_cast<std::uint32_t>(member.key().node() - object.node()), .match = match};
      });
    }
  }

  [[gnu::noinline]] bool read_otherwise(json::Value json, Value& out, JsonReading& reading) {
    out = Value();
    if (json.is(Kind::null)) {
      reading.met_null = true;
      return true;
    }
    if (const std::optional<std::int64_t> number = json.to_int64(); number && integers_.holds(*number)) {
      out = Value::of_integer(*number);
      return true;
    }
    if (type_.is_nested()) return read_nested(json, out, reading);
    out = read_scalar(json, type_, reading.style, reading.arena(), reading.scratch);
    return !out.is_null() || reading.fail_on(json, type_);
  }

  bool read_nested(json::Value json, Value& out, JsonReading& reading) {
    if (type_.is(TypeKind::array)) return read_array(json, out, reading);
    if (type_.is(TypeKind::map)) return read_map(json, out, reading);
    const std::optional<std::span<Value>> fields = reading.room_for(children_.size());
    if (!fields) return false;
    out = Value::of_items(*fields);
    return read_fields(json, *fields, reading);
  }

  /// Fills the field of the branch that suits the value best.
  bool read_union(json::Value json, std::span<Value> out, JsonReading& reading) {
    std::ranges::fill(out, Value());
    reading.met_null = true;
    const auto suitability = [&](const Reader& branch) { return branch.suitability(json); };
    const auto best = std::ranges::max_element(children_, {}, suitability);
    if (suitability(*best) == 0)
      return reading.fail(FaultStage::type, "no branch of the union holds " + describe(json));
    return best->read(json, out[static_cast<std::size_t>(best - children_.begin())], reading);
  }

  /// 0 for a value of another kind. A struct gains by each member that it knows.
  [[nodiscard]] std::size_t suitability(json::Value json) const {
    if (is_union_) return 1;
    switch (type_.kind()) {
      case TypeKind::boolean: return json.is(Kind::boolean) ? 2 : 0;
      case TypeKind::string: return json.is(Kind::string) ? 2 : 0;
      case TypeKind::bytes: return json.is(Kind::string) ? 1 : 0;
      case TypeKind::decimal:
      case TypeKind::double_precision: return json.is(Kind::number) ? 2 : 0;
      case TypeKind::array: return json.is(Kind::array) ? 2 : 0;
      case TypeKind::map: return json.is(Kind::object) ? 2 : static_cast<std::size_t>(json.is(Kind::array));
      case TypeKind::structure: return json.is(Kind::object) ? 1 + (2 * count_known(json)) : 0;
      default: return json.to_int64() && integers_.holds(*json.to_int64()) ? 3 : 0;
    }
  }

  [[nodiscard]] std::size_t count_known(json::Value object) const {
    std::size_t count = 0;
    for (const json::Member member : object.members())
      index_->look_up(member.name, [&](std::size_t /*position*/, FieldIndex::Match /*match*/) { ++count; });
    return count;
  }

  bool read_array(json::Value array, Value& out, JsonReading& reading) {
    if (!array.is(Kind::array)) return reading.fail_on(array, type_);
    const std::optional<std::span<Value>> room = reading.room_for(array.size());
    if (!room) return false;
    const std::span<Value> items = *room;
    std::size_t i = 0;
    for (const json::Value element : array.elements()) {
      if (!children_.back().read(element, items[i], reading)) return reading.fail_within(std::to_string(i));
      ++i;
    }
    out = Value::of_items(items);
    return true;
  }

  bool read_map(json::Value object, Value& out, JsonReading& reading) {
    if (object.is(Kind::array) && reading.takes_entries) return read_entries(object, out, reading);
    if (!object.is(Kind::object)) return reading.fail_on(object, type_);
    const std::optional<std::span<Value>> room = reading.room_for(2 * object.size());
    if (!room) return false;
    const std::span<Value> items = *room;
    std::size_t i = 0;
    for (const json::Member member : object.members()) {
      if (!children_.front().read(member.key(), items[i], reading) ||
          !children_.back().read(member.value, items[i + 1], reading)) {
        return reading.fail_within(member.name);
      }
      i += 2;
    }
    out = Value::of_items(without_repeated_keys(items, type_.key(), reading.arena()));
    return true;
  }

  bool read_entries(json::Value array, Value& out, JsonReading& reading) {
    const std::optional<std::span<Value>> room = reading.room_for(2 * array.size());
    if (!room) return false;
    std::size_t i = 0;
    for (const json::Value entry : array.elements()) {
      if (!read_entry(entry, room->subspan(2 * i, 2), reading)) return reading.fail_within(std::to_string(i));
      ++i;
    }
    out = Value::of_items(without_repeated_keys(*room, type_.key(), reading.arena()));
    return true;
  }

  bool read_entry(json::Value entry, std::span<Value> out, JsonReading& reading) {
    const std::optional<json::Value> key = entry.is(Kind::object) ? entry.find("key") : std::nullopt;
    if (!key || key->is(Kind::null) || type_.key().is_nested())
      return reading.fail(FaultStage::type, "expected a map's entry with a key, found " + describe(entry));
    if (!children_.front().read(*key, out[0], reading)) return reading.fail_within("key");
    const std::optional<json::Value> value = entry.find("value");
    return !value || children_.back().read(*value, out[1], reading) || reading.fail_within("value");
  }

  Type type_;
  IntegerRange integers_;
  bool is_union_;
  std::vector<Reader> children_;
  std::optional<FieldIndex> index_;
  std::vector<Places> known_;  // by the remainder of the shape
};

class JsonDecoder final : public Decoder {
 public:
  JsonDecoder(const Layout& layout, const DecoderOptions& options)
      : reader_(layout.wrapped ? Type::structure(layout.columns) : layout.columns.front().type,
                layout.wrapped ? options.skipped : std::vector<bool>()),
        wrapped_(layout.wrapped),
        accepts_any_value_(options.accepts_any_value) {
    // Where columns were inferred, STRING stands for any JSON, which must stay JSON.
    if (layout.format == Format::json && !layout.schema && !accepts_any_value_ && !options.keeps_json_text)
      reading_.style = AsString::java;
    reading_.takes_entries = layout.format == Format::json_sr;
  }

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    gave_no_null_ = false;
    const std::optional<json::Value>& json = payload.json();
    if (!json) return payload.json_fault();
    if (wrapped_ && !json->is(Kind::object) && (accepts_any_value_ || json->is(Kind::null))) {
      std::ranges::fill(columns, Value());
      return std::nullopt;
    }

    reading_.start(arena);
    reading_.met_null = false;
    if (wrapped_ ? reader_.read_fields(*json, columns, reading_)
                 : reader_.read(*json, columns.front(), reading_)) {
      gave_no_null_ = !reading_.met_null;
      return std::nullopt;
    }
    return reading_.take_fault();
  }

 private:
  Reader reader_;
  bool wrapped_;
  bool accepts_any_value_;
  JsonReading reading_;
};

}  // namespace

std::unique_ptr<Decoder> make_json_decoder(const Layout& layout, const DecoderOptions& options) {
  return std::make_unique<JsonDecoder>(layout, options);
}

}  // namespace weir::formats
