#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/field_index.hpp"
#include "formats/json_codec.hpp"
#include "formats/json_scalars.hpp"
#include "json/writer.hpp"

namespace weir::formats {
namespace {

using json::Kind;

/// The state of one decode. After a failure, each enclosing reader adds its step to the path.
struct Reading {
  Arena& arena;
  std::string& scratch;
  Fault& fault;
  std::size_t values = 0;

  /// Room for the parts of a nested value, unless the record has used up its share.
  std::optional<std::span<Value>> room_for(std::size_t count) {
    values += count;
    if (values <= limits::record_values) return arena.array<Value>(count);
    fault = {.message = fmt::format("the record has more elements and fields than the limit of {}",
                                    with_commas(limits::record_values))};
    return std::nullopt;
  }

  bool fail(json::Value found, const Type& type) {
    const std::string name = type.is_nested() ? "" : type.to_string() + ", ";
    fault = {
        .stage = FaultStage::type,
        .message = fmt::format("expected {}{}, found {}", name, describe_accepted(type), describe(found))};
    return false;
  }

  bool fail_within(std::string_view step) {
    std::string path;
    json::append_pointer_step(path, step);
    fault.path.insert(0, path);
    return false;
  }
};

/// Reads JSON as one type.
class Reader {
 public:
  explicit Reader(Type type, const std::vector<bool>& skipped = {})
      : type_(std::move(type)), integers_(range_of(type_.kind())) {
    for (const Field& field : type_.fields()) children_.emplace_back(field.type);
    if (type_.is(TypeKind::structure)) {
      index_.emplace(type_.fields(), skipped);
      found_.resize(children_.size());
    }
  }

  [[gnu::always_inline]] bool read(json::Value json, Value& out, Reading& reading) {
    // Most fields are text or whole numbers that need no coercion.
    if (json.is(Kind::string) && type_.is(TypeKind::string)) {
      out = Value::of_text(json.text());
      return true;
    }
    if (const std::optional<std::int64_t> number = json.to_int64(); number && integers_.holds(*number)) {
      out = Value::of_integer(*number);
      return true;
    }
    return read_otherwise(json, out, reading);
  }

  /// For a struct. Of several members for one field, the last exact one wins, else the last.
  bool read_fields(json::Value object, std::span<Value> out, Reading& reading) {
    if (!object.is(Kind::object)) return reading.fail(object, type_);
    std::ranges::fill(found_, Found{});
    for (const json::Member member : object.members()) {
      index_->look_up(member.name, [&](std::size_t position, FieldIndex::Match match) {
        if (match >= found_[position].match) found_[position] = {.key = member.key().node(), .match = match};
      });
    }
    for (std::size_t i = 0; i < found_.size(); ++i) {
      if (found_[i].key == nullptr) {
        out[i] = Value();
        continue;
      }
      const json::Member member = *json::MemberIterator(found_[i].key);
      if (!children_[i].read(member.value, out[i], reading)) return reading.fail_within(member.name);
    }
    return true;
  }

 private:
  struct Found {
    const json::Node* key = nullptr;
    FieldIndex::Match match = FieldIndex::Match::none;
  };

  [[gnu::noinline]] bool read_otherwise(json::Value json, Value& out, Reading& reading) {
    out = Value();
    if (json.is(Kind::null)) return true;
    if (type_.is_nested()) return read_nested(json, out, reading);
    out = read_scalar(json, type_, reading.arena, reading.scratch);
    return !out.is_null() || reading.fail(json, type_);
  }

  bool read_nested(json::Value json, Value& out, Reading& reading) {
    if (type_.is(TypeKind::array)) return read_array(json, out, reading);
    if (type_.is(TypeKind::map)) return read_map(json, out, reading);
    const std::optional<std::span<Value>> fields = reading.room_for(children_.size());
    if (!fields) return false;
    out = Value::of_items(*fields);
    return read_fields(json, *fields, reading);
  }

  bool read_array(json::Value array, Value& out, Reading& reading) {
    if (!array.is(Kind::array)) return reading.fail(array, type_);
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

  bool read_map(json::Value object, Value& out, Reading& reading) {
    if (!object.is(Kind::object)) return reading.fail(object, type_);
    const std::optional<std::span<Value>> room = reading.room_for(2 * object.size());
    if (!room) return false;
    const std::span<Value> items = *room;
    std::size_t i = 0;
    for (const json::Member member : object.members()) {
      items[i++] = Value::of_text(member.name);
      if (!children_.back().read(member.value, items[i++], reading)) return reading.fail_within(member.name);
    }
    out = Value::of_items(without_repeated_keys(items, reading.arena));
    return true;
  }

  /// Keeps the last entry for each key, in their order. Sorting keeps a huge map from being quadratic.
  static std::span<Value> without_repeated_keys(std::span<Value> items, Arena& arena) {
    const auto key = [items](std::size_t entry) { return items[2 * entry].as_text(); };
    const std::span<std::size_t> order = arena.array<std::size_t>(items.size() / 2);
    std::ranges::iota(order, 0);
    std::ranges::sort(order, {}, [&](std::size_t entry) { return std::pair(key(entry), entry); });
    for (std::size_t i = 1; i < order.size(); ++i) {
      if (key(order[i - 1]) == key(order[i])) items[2 * order[i - 1]] = Value();
    }

    std::size_t kept = 0;
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (items[i].is_null()) continue;
      items[kept++] = items[i];
      items[kept++] = items[i + 1];
    }
    return items.first(kept);
  }

  Type type_;
  IntegerRange integers_;
  std::vector<Reader> children_;
  std::optional<FieldIndex> index_;
  std::vector<Found> found_;
};

class JsonDecoder final : public Decoder {
 public:
  JsonDecoder(const Layout& layout, const DecoderOptions& options)
      : reader_(layout.wrapped ? Type::structure(layout.columns) : layout.columns.front().type,
                layout.wrapped ? options.skipped : std::vector<bool>()),
        wrapped_(layout.wrapped),
        accepts_any_value_(options.accepts_any_value) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    const std::optional<json::Value>& json = payload.json();
    if (!json) return payload.json_fault();
    if (wrapped_ && !json->is(Kind::object) && (accepts_any_value_ || json->is(Kind::null))) {
      std::ranges::fill(columns, Value());
      return std::nullopt;
    }

    Reading reading{.arena = arena, .scratch = scratch_, .fault = fault_};
    if (wrapped_ ? reader_.read_fields(*json, columns, reading)
                 : reader_.read(*json, columns.front(), reading)) {
      return std::nullopt;
    }
    if (!fault_.path.empty()) fault_.message.insert(0, printable(fault_.path, shown_path_characters) + ": ");
    return std::move(fault_);
  }

 private:
  static constexpr std::size_t shown_path_characters = 200;

  Reader reader_;
  bool wrapped_;
  bool accepts_any_value_;
  std::string scratch_;
  Fault fault_;
};

}  // namespace

std::unique_ptr<Decoder> make_json_decoder(const Layout& layout, const DecoderOptions& options) {
  return std::make_unique<JsonDecoder>(layout, options);
}

}  // namespace weir::formats
