#include "runtime/sinks.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "runtime/topic_rules.hpp"

namespace weir::runtime {
namespace {

using formats::Encoder;
using formats::Layout;

bool lies_within(std::string_view part, const Bytes& whole) {
  const std::less_equal<> not_after;
  return whole && not_after(whole->begin(), part.begin()) && not_after(part.end(), whole->end());
}

/// Makes bytes last as long as the output. Those of the input record already do, and are not copied.
Bytes kept(const Bytes& bytes, const Record& origin, Arena& arena) {
  if (!bytes || lies_within(*bytes, origin.value) || lies_within(*bytes, origin.key)) return bytes;
  return arena.copy(*bytes);
}

/// Encodes whole rows for a row file.
class RowWriter {
 public:
  explicit RowWriter(const plan::Stream& stream) : key_count_(stream.key.columns.size()) {
    const Layout layout = formats::row_layout(stream.key, stream.value);
    encoder_ = make_encoder(layout);
    null_row_ = layout.is_raw() ? "" : "null";
    if (key_count_ == 0) return;
    Layout deletion{.columns = stream.key.columns};
    deletion.columns.push_back({.name = std::string(deleted_field), .type = Type(TypeKind::boolean)});
    deletion_encoder_ = make_encoder(deletion);
    deletion_.assign(key_count_ + 1, Value::of_boolean(true));
  }

  /// `out` is never null.
  Verdict encode(const Row& row, Bytes& out) {
    if (row.null_value && key_count_ > 0) {
      std::ranges::copy(row.columns.first(key_count_), deletion_.begin());
      return deletion_encoder_->encode(deletion_, out);
    }
    Verdict fault = row.null_value ? std::nullopt : encoder_->encode(row.columns, out);
    if (!out) out = null_row_;
    return fault;
  }

 private:
  std::size_t key_count_;
  std::string_view null_row_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Encoder> deletion_encoder_;
  std::vector<Value> deletion_;
};

class TopicSink final : public operators::Operator {
 public:
  TopicSink(const plan::Stream& stream, bool keeps_key_bytes, const Destination& destination, Outlet& outlet)
      : destination_(destination),
        outlet_(outlet),
        keeps_key_bytes_(keeps_key_bytes),
        key_count_(stream.key.columns.size()),
        key_encoder_(key_count_ == 0 ? nullptr : make_encoder(stream.key)),
        value_encoder_(make_encoder(stream.value)),
        rows_(stream) {}

  Verdict push(const Row& row, operators::Context& /*context*/) override {
    Output& out = *outlet_.output;
    const Record& origin = *row.origin;
    OutputRecord& record = out.records.emplace_back();
    record.topic = destination_.id;
    record.source_partition = origin.partition;
    record.timestamp = row.timestamp;
    if (destination_.wiring.writes_rows) {
      Bytes text;
      if (Verdict fault = rows_.encode(row, text)) return fault;
      record.row = *kept(text, origin, out.arena);
    }
    if (!destination_.wiring.writes_records) return std::nullopt;

    if (keeps_key_bytes_) record.key = origin.key;
    if (key_encoder_) {
      if (Verdict fault = encode_key(*key_encoder_, row.columns.first(key_count_), record.key)) return fault;
    }
    if (!row.null_value) {
      if (Verdict fault = value_encoder_->encode(row.columns.subspan(key_count_), record.value)) return fault;
    }
    record.key = kept(record.key, origin, out.arena);
    record.value = kept(record.value, origin, out.arena);
    record.headers = origin.headers;
    return find_refusal(destination_.wiring.rules, destination_.name, record);
  }

 private:
  Destination destination_;
  Outlet& outlet_;
  bool keeps_key_bytes_;
  std::size_t key_count_;
  std::unique_ptr<Encoder> key_encoder_;
  std::unique_ptr<Encoder> value_encoder_;
  RowWriter rows_;
};

class ConsoleSink final : public operators::Operator {
 public:
  ConsoleSink(const Layout& layout, StepId step, Outlet& outlet)
      : encoder_(make_encoder(layout)), step_(step), outlet_(outlet) {}

  Verdict push(const Row& row, operators::Context& /*context*/) override {
    Output& out = *outlet_.output;
    Bytes json;
    if (Verdict fault = encoder_->encode(row.columns, json)) return fault;
    out.console.push_back({.step = step_, .json = out.arena.copy(*json)});
    return std::nullopt;
  }

 private:
  std::unique_ptr<Encoder> encoder_;
  StepId step_;
  Outlet& outlet_;
};

}  // namespace

Verdict encode_key(Encoder& encoder, std::span<const Value> columns, Bytes& out) {
  out.reset();
  return std::ranges::all_of(columns, &Value::is_null) ? std::nullopt : encoder.encode(columns, out);
}

std::unique_ptr<operators::Operator> make_topic_sink(const plan::Stream& stream, bool keeps_key_bytes,
                                                     const Destination& destination, Outlet& outlet) {
  return std::make_unique<TopicSink>(stream, keeps_key_bytes, destination, outlet);
}

std::unique_ptr<operators::Operator> make_console_sink(const Layout& layout, StepId step, Outlet& outlet) {
  return std::make_unique<ConsoleSink>(layout, step, outlet);
}

}  // namespace weir::runtime
