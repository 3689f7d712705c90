#include "runtime/sinks.hpp"

#include <fmt/format.h>

#include <expected>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "runtime/destination.hpp"
#include "runtime/row_layout.hpp"
#include "runtime/row_writer.hpp"
#include "runtime/rules.hpp"
#include "runtime/sink_headers.hpp"
#include "runtime/topic_rules.hpp"

namespace weir::runtime {
namespace {

using formats::Encoder;
using operators::Context;

bool lies_within(std::string_view part, const Bytes& whole) {
  const std::less_equal<> not_after;
  return whole && not_after(whole->begin(), part.begin()) && not_after(part.end(), whole->end());
}

/// Makes bytes last as long as the output. Those of the input record already do, and are not copied.
Bytes kept(const Bytes& bytes, const Record& origin, Arena& arena) {
  if (!bytes || lies_within(*bytes, origin.value) || lies_within(*bytes, origin.key)) return bytes;
  return arena.copy(*bytes);
}

Verdict count_written(std::size_t bytes, Context& context) {
  ++context.counts().written;
  return count_bytes(bytes, context);
}

/// A topic that a sink writes to. Each has its own encoders, because a subject is named after it.
struct Route {
  std::string name;
  TopicRules rules;
  std::unique_ptr<Encoder> key_encoder;
  std::unique_ptr<Encoder> value_encoder;
};

class TopicSink final : public operators::Operator {
 public:
  TopicSink(const plan::ToStream& sink, Outlet& outlet)
      : sink_(sink),
        stream_(outlet.plan.streams[sink.stream]),
        destination_(outlet.topology, outlet.wiring, stream_.topics.front().name),
        outlet_(outlet),
        own_route_(make_route(destination_.name, destination_.wiring.rules)),
        headers_(stream_, sink) {
    if (destination_.wiring.writes_rows) rows_.emplace(stream_, destination_.wiring);
    const formats::Layout& key = stream_.writing.key;
    if (!destination_.wiring.writes_records && key.schema && !key.columns.empty())
      key_check_ = key.schema->make_encoder(key);
  }

  Verdict push(const Row& row, Context& context) override {
    std::vector<OutputRecord>& records = outlet_.output->records;
    const std::size_t before = records.size();
    Verdict fault = check_and_write(row, context);
    // An operator may go on after a fault.
    if (fault) records.resize(before);
    return fault;
  }

 private:
  Verdict check_and_write(const Row& row, Context& context) {
    if (!sink_.defines_it && stream_.has_rules()) {
      // Its path would point into the result, and the dead letter holds the source's record.
      if (Verdict fault = enforce_rules(stream_, row, context.arena()))
        return Fault{.stage = fault->stage,
                     .message = fmt::format("in {}, {}", spell_name(stream_.name), fault->message)};
    }
    if (!sink_.defines_it || !stream_.event_time || (stream_.table && row.null_value))
      return write(row, context);
    Row stamped = row;
    if (Verdict fault = stamp(*stream_.event_time, context.arena(), stamped)) return fault;
    return write(stamped, context);
  }

  Verdict write(const Row& row, Context& context) {
    if (stream_.window && !row.null_key && !row.window)
      return Fault{.stage = FaultStage::key,
                   .message = "the record has no key, so its new key has no window"};
    Route* route = &own_route_;
    if (stream_.writing.topic_column) {
      if (Verdict fault = find_route(row.columns[stream_.column_count()], route)) return fault;
    }
    Output& out = *outlet_.output;
    OutputRecord& record = out.records.emplace_back();
    record.topic = destination_.id;
    record.result_of = outlet_.step;
    if (route != &own_route_) record.routed_to = out.arena.copy(route->name);
    record.source_partition = row.origin->partition;
    record.timestamp = row.timestamp;
    if (rows_) {
      if (Verdict fault = rows_->encode(row, context.arena(), record.row)) return fault;
      record.row = *kept(record.row, *row.origin, out.arena);
    }
    if (!destination_.wiring.writes_records) {
      if (Verdict fault = check_what_rows_lack(row, context.arena())) return fault;
      return count_written(record.row.size(), context);
    }

    if (Verdict fault = encode(row, *route, record)) return fault;
    if (Verdict fault = headers_.make(row, context.counts().written + 1, out.arena, record.headers))
      return fault;
    if (Verdict fault = count_written(size_of(record), context)) return fault;
    return find_refusal(route->rules, route->name, record);
  }

  /// A row file has no headers and no key of its own, but it refuses the same records as a topic.
  Verdict check_what_rows_lack(const Row& row, Arena& arena) {
    Bytes key;
    if (Verdict fault = encode_key(key_check_.get(), row, key)) return fault;
    std::span<const Header> headers;
    return stream_.writing.headers_column ? headers_.make(row, 1, arena, headers) : std::nullopt;
  }

  Verdict encode_key(Encoder* encoder, const Row& row, Bytes& out) const {
    if (encoder == nullptr || row.null_key) return std::nullopt;
    Verdict fault = encoder->encode(row.columns.first(stream_.key.columns.size()), out);
    if (fault) fault->message.insert(0, "in the key, ");
    return fault;
  }

  Verdict encode(const Row& row, Route& route, OutputRecord& record) {
    const std::size_t key_count = stream_.key.columns.size();
    if (sink_.keeps_key_bytes) record.key = row.origin->key;
    if (Verdict fault = encode_key(route.key_encoder.get(), row, record.key)) return fault;
    if (record.key && stream_.window && row.window) {
      windowed_key_.clear();
      windowed_key_ += *record.key;
      stream_.window->append(windowed_key_, *row.window);
      record.key = windowed_key_.view();
      record.window_bytes = static_cast<std::uint8_t>(stream_.window->suffix_bytes());
    }
    if (route.value_encoder && !row.null_value) {
      const std::span<const Value> values = row.columns.subspan(key_count, stream_.value.columns.size());
      if (Verdict fault = route.value_encoder->encode(values, record.value)) return fault;
    }
    record.key = kept(record.key, *row.origin, outlet_.output->arena);
    record.value = kept(record.value, *row.origin, outlet_.output->arena);
    return std::nullopt;
  }

  [[nodiscard]] Route make_route(std::string_view name, const TopicRules& rules) const {
    const auto encoder = [&](const formats::Layout& layout) -> std::unique_ptr<Encoder> {
      if (layout.columns.empty() || !destination_.wiring.writes_records) return nullptr;
      return make_encoder(layout, outlet_.plan.schemas.get(), name);
    };
    Route route{.name = std::string(name), .rules = rules};
    route.key_encoder = encoder(stream_.writing.key);
    route.value_encoder = encoder(stream_.writing.value);
    return route;
  }

  /// NULL is the sink's own topic.
  Verdict find_route(Value column, Route*& route) {
    if (column.is_null() || column.as_text() == own_route_.name) return std::nullopt;
    const std::string_view name = column.as_text();
    auto found = routes_.find(name);
    if (found == routes_.end()) {
      const std::expected<TopicRules, std::string> rules = open_route(name);
      if (!rules) {
        return Fault{.stage = FaultStage::produce,
                     .message = fmt::format("cannot route to {}: {}", quote(name), rules.error())};
      }
      found = routes_.emplace(name, make_route(name, *rules)).first;
    }
    route = &found->second;
    return std::nullopt;
  }

  [[nodiscard]] std::expected<TopicRules, std::string> open_route(std::string_view name) const {
    if (!is_valid_topic_name(name)) return std::unexpected("it is not a valid topic name");
    if (name.starts_with("__"))
      return std::unexpected("names that start with __ are kept for Kafka's own topics");
    // The plan could not know of it, so records might go round for ever, or be mixed with other rows.
    if (outlet_.topology.find_topic(name))
      return std::unexpected("the script reads or writes that topic itself");
    if (routes_.size() == limits::routed_topics) {
      return std::unexpected(fmt::format("the run has reached the limit of {} routed topics",
                                         with_commas(limits::routed_topics)));
    }
    if (!outlet_.wiring.open_route) return TopicRules();
    return outlet_.wiring.open_route(destination_.id, name);
  }

  plan::ToStream sink_;
  const plan::Stream& stream_;
  Destination destination_;
  Outlet& outlet_;
  Route own_route_;
  std::map<std::string, Route, std::less<>> routes_;
  SinkHeaders headers_;
  std::optional<RowWriter> rows_;
  std::unique_ptr<Encoder> key_check_;
  Buffer windowed_key_;
};

class ConsoleSink final : public operators::Operator {
 public:
  ConsoleSink(const plan::ToConsole& console, StepId step, Outlet& outlet)
      : console_(console), encoder_(make_encoder(console.layout)), step_(step), outlet_(outlet) {
    if (!console.deletion_columns) return;
    formats::Layout deletion;
    for (const std::size_t column : *console.deletion_columns)
      deletion.columns.push_back(console.layout.columns[column]);
    deletion.columns.push_back(deleted_column());
    deletion_encoder_ = make_encoder(deletion);
    for (const char* bound : {"WINDOWSTART", "WINDOWEND"})
      deletion.columns.insert(deletion.columns.end() - 1, {.name = bound, .type = Type(TypeKind::bigint)});
    window_deletion_encoder_ = make_encoder(deletion);
  }

  Verdict push(const Row& row, Context& context) override {
    Output& out = *outlet_.output;
    Bytes json;
    if (Verdict fault = row.null_value && deletion_encoder_ ? encode_deletion(row, json)
                                                            : encoder_->encode(row.columns, json))
      return fault;
    out.console.push_back({.step = step_, .json = out.arena.copy(*json)});
    return count_written(json->size(), context);
  }

 private:
  Verdict encode_deletion(const Row& row, Bytes& json) {
    deletion_.clear();
    for (const std::size_t column : *console_.deletion_columns) deletion_.push_back(row.columns[column]);
    if (row.window) {
      deletion_.push_back(Value::of_integer(row.window->start));
      deletion_.push_back(Value::of_integer(row.window->end));
    }
    deletion_.push_back(Value::of_boolean(true));
    return (row.window ? window_deletion_encoder_ : deletion_encoder_)->encode(deletion_, json);
  }

  const plan::ToConsole& console_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Encoder> deletion_encoder_;
  std::unique_ptr<Encoder> window_deletion_encoder_;
  std::vector<Value> deletion_;
  StepId step_;
  Outlet& outlet_;
};

class DeadEnd final : public operators::Operator {
 public:
  Verdict push(const Row& /*row*/, Context& context) override {
    context.counts().kept = true;
    return std::nullopt;
  }
};

}  // namespace

std::unique_ptr<operators::Operator> make_dead_end() { return std::make_unique<DeadEnd>(); }

Verdict count_bytes(std::size_t bytes, Context& context) {
  context.counts().written_bytes += bytes;
  if (context.counts().written_bytes <= limits::output_bytes_per_record) return std::nullopt;
  return Fault{.stage = FaultStage::encode,
               .message = fmt::format("the rows of this record take more than the limit of {}",
                                      describe_bytes(limits::output_bytes_per_record))};
}

std::unique_ptr<operators::Operator> make_topic_sink(const plan::ToStream& sink, Outlet& outlet) {
  return std::make_unique<TopicSink>(sink, outlet);
}

std::unique_ptr<operators::Operator> make_console_sink(const plan::ToConsole& console, StepId step,
                                                       Outlet& outlet) {
  return std::make_unique<ConsoleSink>(console, step, outlet);
}

}  // namespace weir::runtime
