#include "runtime/topology_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "plan/layout.hpp"
#include "runtime/internal_topics.hpp"
#include "runtime/row_layout.hpp"

namespace weir::runtime {
namespace {

/// Any of the streams may be what a file was made for.
Topic::Rows rows_read_by(const plan::Plan& plan, const plan::Intake& intake) {
  Topic::Rows rows;
  std::set<std::string> named;
  for (const plan::Intake::Reader& reader : intake.readers) {
    const plan::Stream& stream = plan.streams[reader.stream];
    const RowSyntax syntax = natural_syntax(stream);
    // Lines of text suit a raw stream, but JSON may span lines.
    if (&reader == &intake.readers.front() || rows.syntax == RowSyntax::text) rows.syntax = syntax;
    if (syntax == RowSyntax::csv) rows.delimiter = stream.value.delimiter;
    for (const std::vector<Field>& part :
         {with_window_bounds(stream.key.columns, stream), stream.value.columns}) {
      for (const Field& column : part) {
        if (named.insert(column.name).second) rows.columns.push_back(column.written_name());
      }
    }
  }
  return rows;
}

Topic::Rows rows_written_to(const plan::Stream& stream) {
  Topic::Rows rows{.syntax = natural_syntax(stream), .delimiter = stream.value.delimiter};
  const auto csv = written_rows(stream, RowSyntax::csv);
  if (!csv) rows.as_csv = std::unexpected(csv.error());
  const formats::Layout whole = csv ? *csv : written_rows(stream, RowSyntax::json).value();
  for (const Field& column : whole.columns) rows.columns.push_back(column.written_name());
  rows.avro_schema = written_rows(stream, RowSyntax::avro).transform([](const formats::Layout& layout) {
    return schema_of(layout)->text().text;
  });
  const bool holds_them = rows.syntax == RowSyntax::csv
                              ? rows.as_csv.has_value()
                              : rows.syntax != RowSyntax::avro || rows.avro_schema.has_value();
  if (!holds_them) rows.syntax = RowSyntax::json;
  return rows;
}

class TopologyBuilder {
 public:
  TopologyBuilder(const plan::Plan& plan, Numbering& numbering) : plan_(plan), numbering_(numbering) {
    topology_.offset_reset = plan.offset_reset;
    numbering.queries.resize(plan.queries.size());
    InternalTopics internal(plan, topology_, numbering);
    for (std::size_t position = 0; position < plan.intakes.size(); ++position) {
      const plan::Intake& intake = plan.intakes[position];
      const TopicId id = id_of(intake.topic);
      numbering.intakes[id].position = position;
      describe_input(intake, topology_.topics[id]);
      internal.note_input(intake, id);
    }
    for (auto& [input, intake] : numbering.intakes) {
      intake.first_step = static_cast<StepId>(topology_.steps.size());
      add_steps(plan.intakes[intake.position], input);
    }
    for (std::size_t query = 0; query < plan.queries.size(); ++query) add_later_steps(query);
    internal.require_own_names();
    for (const plan::Query& query : plan.queries) {
      if (plan::needs_times(query)) note_need_of_time(query, query.name);
      note_ttl_without_time(query);
    }
    for (const plan::Stream& stream : plan.streams) {
      for (const plan::TopicSettings& settings : stream.topics) add_settings(settings);
    }
    for (Topic& topic : topology_.topics) {
      if (topic.takes_dead_letters) keep_to_json(topic, "dead letters are JSON");
    }
  }

  [[nodiscard]] Topology take() && { return std::move(topology_); }

 private:
  void describe_input(const plan::Intake& intake, Topic& topic) const {
    topic.is_read = true;
    topic.rows = rows_read_by(plan_, intake);
    for (const plan::Intake::Reader& reader : intake.readers) {
      const plan::Stream& stream = plan_.streams[reader.stream];
      topic.is_windowed = topic.is_windowed || stream.window.has_value();
      if (!stream.table) continue;
      topic.is_table = true;
      topic.loads_first = topic.loads_first || stream.table->loads_first;
      topic.is_global = topic.is_global ||
                        std::ranges::contains(plan_.global_copies, reader.stream, &plan::GlobalCopy::stream);
    }
  }

  /// A sink's records have the times of its query's sources, so the need goes upstream.
  void note_need_of_time(const plan::Query& query, const std::string& timed) {
    for (const plan::Query::Read& read : query.reads) {
      const plan::Stream& stream = plan_.streams[read.stream];
      if (stream.event_time || !plan::moves_time(read, query, plan_)) continue;
      for (const plan::TopicSettings& settings : stream.topics) {
        std::optional<std::string>& timed_by = topology_.topics[ids_.at(settings.name)].timed_by;
        if (timed_by) continue;
        timed_by = timed;
        for (const plan::Query& writer : plan_.queries) {
          if (passes_time_to(writer, settings.name)) note_need_of_time(writer, timed);
        }
      }
    }
  }

  /// Rows without a time would all have expired by that of the query's other inputs.
  void note_ttl_without_time(const plan::Query& query) {
    const auto has_time = [&](const plan::Query::Read& read) {
      return plan_.streams[read.stream].event_time != nullptr;
    };
    if (std::ranges::none_of(query.reads, has_time)) return;
    for (const plan::Query::Read& read : query.reads) {
      const plan::Stream& stream = plan_.streams[read.stream];
      if (!stream.table || !stream.table->ttl_millis || has_time(read)) continue;
      for (const plan::TopicSettings& topic : stream.topics)
        topology_.topics[ids_.at(topic.name)].timed_by = query.name;
    }
  }

  [[nodiscard]] bool passes_time_to(const plan::Query& query, const std::string& topic) const {
    return std::ranges::any_of(query.sinks(), [&](const plan::ToStream& sink) {
      const plan::Stream& stream = plan_.streams[sink.stream];
      return stream.topics.front().name == topic && !(sink.defines_it && stream.event_time);
    });
  }

  static void keep_to_json(Topic& topic, const std::string& why) {
    if (topic.rows.syntax != RowSyntax::text) topic.rows.syntax = RowSyntax::json;
    topic.rows.as_csv = std::unexpected(why);
    topic.rows.avro_schema = std::unexpected(why);
  }

  TopicId id_of(const std::string& name) {
    const auto [entry, is_new] = ids_.emplace(name, static_cast<TopicId>(topology_.topics.size()));
    if (is_new) topology_.topics.push_back({.name = name});
    return entry->second;
  }

  Topic& written_by(TopicId input, const std::string& name) {
    Topic& topic = topology_.topics[id_of(name)];
    if (!std::ranges::contains(topic.upstream, input)) topic.upstream.push_back(input);
    return topic;
  }

  void add_settings(const plan::TopicSettings& settings) {
    const auto found = ids_.find(settings.name);
    if (found == ids_.end()) return;
    Topic& topic = topology_.topics[found->second];
    if (!topic.partitions) topic.partitions = settings.partitions;
    if (!topic.replicas) topic.replicas = settings.replicas;
    if (!topic.retention_millis) topic.retention_millis = settings.retention_millis;
  }

  void add_dead_letters(TopicId input, const plan::DeadLetters& dead_letters) {
    written_by(input, dead_letters.topic.name).takes_dead_letters = true;
  }

  Topic& add_sink(TopicId input, std::size_t position) {
    const plan::Stream& stream = plan_.streams[position];
    Topic& topic = written_by(input, stream.topics.front().name);
    topic.is_router = topic.is_router || stream.writing.topic_column.has_value();
    if (!sinks_.insert(position).second) return topic;
    topic.is_table = topic.is_table || stream.table.has_value();
    topic.is_windowed = topic.is_windowed || stream.window.has_value();

    Topic::Rows rows = rows_written_to(stream);
    if (!std::exchange(topic.is_sink, true)) {
      topic.rows = std::move(rows);
    } else if (rows.columns != topic.rows.columns || rows.avro_schema != topic.rows.avro_schema ||
               rows.as_csv != topic.rows.as_csv) {
      keep_to_json(topic, "streams with different columns write to it");
    }
    return topic;
  }

  void add_console_step(std::string name, TopicId input, const plan::Sampling& sampling, Span statement) {
    const auto first =
        statements_.emplace(statement.begin, static_cast<StepId>(topology_.steps.size())).first;
    topology_.steps.push_back({.kind = Step::Kind::console,
                               .name = std::move(name),
                               .input = input,
                               .interval = sampling.interval,
                               .limit = sampling.limit,
                               .first_of_statement = first->second});
  }

  void add_query(plan::Intake::Use use, TopicId input) {
    const plan::Query& query = plan_.queries[use.query];
    const plan::Query::Read& read = query.reads[use.read];
    numbering_.queries[use.query].steps[{use.read, input}] = static_cast<StepId>(topology_.steps.size());
    for (const plan::ToStream& sink : query.sinks()) {
      Topic& topic = add_sink(input, sink.stream);
      const bool copies_json =
          sink.keeps_value_bytes && plan_.streams[read.stream].value.format == formats::Format::json;
      if (copies_json && topic.rows.syntax == RowSyntax::text) topic.rows.syntax = RowSyntax::json;
    }
    if (const auto* console = std::get_if<plan::ToConsole>(&query.target)) {
      add_console_step(query.name, input, console->sampling, console->statement);
    } else {
      topology_.steps.push_back({.kind = Step::Kind::query, .name = query.name, .input = input});
    }
    add_dead_letters(input, read.dead_letters);
    if (!query.nodes.empty()) add_dead_letters(input, query.dead_letters);
  }

  void add_later_steps(std::size_t position) {
    const plan::Query& query = plan_.queries[position];
    if (query.nodes.empty()) return;
    Numbering::OfQuery& numbers = numbering_.queries[position];
    const TopicId input = numbers.steps.begin()->first.topic;
    numbers.repartitioned_step = static_cast<StepId>(topology_.steps.size());
    topology_.steps.push_back({.kind = Step::Kind::repartitioned, .name = query.name, .input = input});
    numbers.timed_step = static_cast<StepId>(topology_.steps.size());
    topology_.steps.push_back({.kind = Step::Kind::timed, .name = query.name, .input = input});
    topology_.follows_wall_clock = topology_.follows_wall_clock || query.time.idle_timeout.has_value();

    for (const auto& [port, topic] : numbers.repartitions) {
      for (const plan::ToStream& sink : query.sinks()) add_sink(topic, sink.stream);
      add_dead_letters(topic, query.dead_letters);
    }
  }

  void add_literals(TopicId input) {
    std::map<std::string, int> repeats;
    for (const plan::Literals& literals : plan_.literals) {
      const plan::Stream& stream = plan_.streams[literals.stream];
      add_sink(input, literals.stream);
      add_dead_letters(input, stream.dead_letters);
      topology_.steps.push_back(
          {.kind = Step::Kind::query, .name = stream.name + "-from-VALUES", .input = input});
      for (const plan::Literals::Tuple& tuple : literals.rows) {
        const std::string text = fmt::format("{}: {}", stream.topics.front().name, tuple.identity);
        topology_.topics[input].literal_rows.push_back(fmt::format("{} #{}", text, ++repeats[text]));
      }
    }
  }

  void add_steps(const plan::Intake& intake, TopicId input) {
    if (intake.is_literal()) add_literals(input);
    for (const std::size_t print : intake.prints)
      add_console_step("PRINT " + intake.topic, input, plan_.prints[print].sampling,
                       plan_.prints[print].topic.span);
    if (plan_.first_typed_stream(intake) != nullptr)
      topology_.steps.push_back({.kind = Step::Kind::dispatch, .name = intake.topic, .input = input});
    for (const plan::Intake::Reader& reader : intake.readers) {
      const plan::Stream& stream = plan_.streams[reader.stream];
      topology_.steps.push_back({.kind = Step::Kind::source, .name = stream.name, .input = input});
      for (const plan::Intake::Use& use : reader.uses) add_query(use, input);
      add_dead_letters(input, stream.dead_letters);
    }
  }

  const plan::Plan& plan_;
  Numbering& numbering_;
  Topology topology_;
  std::map<std::string, TopicId> ids_;
  std::set<std::size_t> sinks_;
  std::map<std::uint32_t, StepId> statements_;  // by where they start in the script
};

}  // namespace

Topology topology_of(const plan::Plan& plan, Numbering& numbering) {
  return TopologyBuilder(plan, numbering).take();
}

}  // namespace weir::runtime
