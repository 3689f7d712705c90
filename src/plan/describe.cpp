#include "plan/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "operators/look_back_plan.hpp"
#include "pattern/compile.hpp"
#include "plan/signature.hpp"

namespace weir::plan {
namespace {

class Outline {
 public:
  explicit Outline(const Plan& plan) : plan_(plan) {
    for (const Intake& intake : plan.intakes) {
      if (intake.is_literal()) {
        for (const Literals& literals : plan.literals) {
          add(0, fmt::format("insert {} into {}", count_of(literals.rows.size(), "row"),
                             plan.streams[literals.stream].topics.front().name));
        }
        continue;
      }
      add(0, "topic " + intake.topic);
      for (const std::size_t print : intake.prints) add(1, "print" + describe(plan.prints[print].sampling));
      for (const Intake::Reader& reader : intake.readers) {
        add_stream(plan.streams[reader.stream]);
        for (const Intake::Use& use : reader.uses) add_read(plan.queries[use.query], use.read);
      }
    }
    for (const Query& query : plan.queries) {
      if (!query.nodes.empty()) add_nodes(query);
    }
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  static std::string describe(const Sampling& sampling) {
    std::string text = " to standard output";
    if (sampling.interval > 1) text += fmt::format(", one in {}", sampling.interval);
    if (sampling.limit) text += fmt::format(", at most {}", *sampling.limit);
    return text;
  }

  static std::string describe(const DeadLetters& dead_letters) {
    return fmt::format("dead letters to {}{}", dead_letters.topic.name,
                       dead_letters.form == DeadLetters::Form::original ? ", as they came" : "");
  }

  void add(std::size_t depth, std::string_view line) {
    text_.append(2 * (depth + indent_), ' ').append(printable(line)).append("\n");
  }

  void add_layout(std::size_t depth, std::string_view part, const formats::Layout& layout) {
    std::vector<std::string> columns;
    columns.reserve(layout.columns.size());
    for (const Field& column : layout.columns) {
      columns.push_back(spell_name(column.name) + ' ' + column.type.to_string());
    }
    std::string line = fmt::format("{} {} ({})", part, name_of(layout.format), fmt::join(columns, ", "));
    if (layout.schema_id) line += fmt::format(" with schema {}", *layout.schema_id);
    if (layout.schema && !layout.schema->full_name().empty())
      line += fmt::format(" as {}", layout.schema->full_name());
    add(depth, line);
  }

  void add_layouts(std::size_t depth, const formats::Layout& key, const formats::Layout& value) {
    if (!key.columns.empty()) add_layout(depth, "key", key);
    add_layout(depth, "value", value);
  }

  void add_stream(const Stream& stream) {
    add(1, (stream.table ? "table " : "stream ") + spell_name(stream.name));
    if (stream.table && stream.table->loads_first)
      add(2, stream.table->is_global ? "a whole copy in each process" : "read to its end first");
    if (const std::optional<EventTypes>& types = stream.event_types) {
      constexpr std::array<std::string_view, 3> by = {"the writer's schema", "the field ", "the header "};
      add(2, fmt::format("event type {}, told by {}{}", fmt::join(types->names, " or "),
                         by[static_cast<std::size_t>(types->by)], types->locator));
    }
    add_layouts(2, stream.key, stream.value);
    if (stream.event_time) add(2, "time from " + stream.event_time->label);
    if (stream.time.max_future_skew)
      add(2, fmt::format("refuse times more than {} ms ahead", *stream.time.max_future_skew));
    if (stream.schema) add(2, "validate against the schema " + stream.schema_name);
    for (const std::size_t column : stream.not_null) {
      add(2, fmt::format("require {} NOT NULL", spell_name(stream.column(column).name)));
    }
    for (const Check& check : stream.checks) add(2, "check " + check.condition.label);
    add(2, describe(stream.dead_letters));
  }

  void add_operation(const Filter& filter) { add(3, "where " + filter.condition.label); }

  void add_operation(const Split& split) { add_list("split by", split.arrays); }
  void add_operation(const Project& project) { add_list("select", project.columns); }
  void add_operation(const Admit& admit) {
    if (!admit.required_key.empty())
      add(3, fmt::format("require the key {}", fmt::join(admit.required_key, ", ")));
  }
  void add_operation(const GlobalLookup& lookup) { add(3, plan_.global_copies[lookup.copy].node->label); }

  void add_operation(const Custom& custom) { add(3, custom.label); }
  void add_operation(const Fork& fork) {
    add(3, "also");
    ++indent_;
    add_operations(fork.side->operations);
    std::visit([this](const auto& known) { add_target(known); }, fork.side->target);
    --indent_;
  }
  void add_operations(const Chain& operations) {
    for (const auto& operation : operations)
      std::visit([this](const auto& known) { add_operation(known); }, *operation);
  }

  void add_list(std::string_view verb, const std::vector<expr::Labelled>& expressions) {
    std::vector<std::string_view> labels;
    labels.reserve(expressions.size());
    for (const expr::Labelled& expression : expressions) labels.emplace_back(expression.label);
    add(3, fmt::format("{} {}", verb, fmt::join(labels, ", ")));
  }

  void add_target(Nowhere /*target*/) {}
  void add_target(const ToConsole& console) { add(3, "write" + describe(console.sampling)); }

  void add_target(const ToStream& sink) {
    const Stream& stream = plan_.streams[sink.stream];
    const Writing& writing = stream.writing;
    add(3, "write to " + stream.topics.front().name);
    if (writing.topic_column) add(4, "or to the topic in " + spell_name(writing.topic_column->name));
    if (sink.keeps_key_bytes) add(4, "key as it came");
    add_layouts(4, writing.key, writing.value);
    if (writing.headers_column) add(4, "headers from " + spell_name(writing.headers_column->name));
    if (sink.lineage) add(4, "lineage in headers");
  }

  void add_path(const Query& query, const Path& path) {
    add_operations(path.operations);
    if (!path.to) return;
    const Query::PlacedNode& next = query.nodes[path.to->node];
    const std::string_view side = path.to->side == 0 ? "the left of " : "the right of ";
    add(3, fmt::format("{}to {}{}", path.moves_key ? "repartition, " : "",
                       next.node->inputs.size() == 1 ? "" : side, next.name));
  }

  void add_ending(const Query& query, bool reaches_target, const DeadLetters& dead_letters) {
    if (reaches_target) std::visit([&](const auto& known) { add_target(known); }, query.target);
    if (!std::holds_alternative<ToConsole>(query.target))
      add(3, describe(dead_letters) + (query.rejects_failures ? ", also when an expression fails" : ""));
  }

  void add_read(const Query& query, std::size_t position) {
    const Query::Read& read = query.reads[position];
    add(2, "query " + query.name);
    for (const Path& path : read.paths) {
      if (&path != &read.paths.front()) add(3, "union all");
      add_path(query, path);
    }
    add_ending(query, std::ranges::contains(read.paths, std::optional<Path::Port>(), &Path::to),
               read.dead_letters);
  }

  void add_pattern(const pattern::Program& program) {
    const pattern::Definition& definition = pattern::definition_of(program);
    for (const pattern::Definition::Condition& variable : definition.variables) {
      const std::string name = spell_name(variable.name);
      if (variable.formula) {
        add(2, fmt::format("{} is {}", name, variable.formula->value.label));
      } else {
        add(2, name + (variable.column ? " is tested beforehand, on each row alone" : " is any row"));
      }
    }
    for (const pattern::Formula& measure : definition.measures) add(2, "measure " + measure.value.label);
    if (pattern::remembers_every_key(program))
      add(2, "keeps something of every key for ever, for PREV, MATCH_NUMBER or ^");
  }

  void add_nodes(const Query& query) {
    add(0, "state of " + query.name);
    if (query.time.allowed_lateness > 0)
      add(1, fmt::format("the watermark stays {} ms behind", query.time.allowed_lateness));
    if (query.time.idle_timeout)
      add(1, fmt::format("time moves on after {} quiet ms", *query.time.idle_timeout));
    for (const Query::PlacedNode& placed : query.nodes) {
      add(1, fmt::format("{}: {}", placed.name, placed.node->label));
      if (const std::string spec = describe_spec(placed.node->spec); !spec.empty()) add(2, spec);
      const auto* aggregation = std::get_if<operators::Aggregation>(&placed.node->spec);
      if (aggregation != nullptr && aggregation->having) add(2, "having " + aggregation->having->label);
      if (const auto* recognition = std::get_if<operators::Recognition>(&placed.node->spec))
        add_pattern(*recognition->program);
      const auto* look_back = std::get_if<operators::LookBack>(&placed.node->spec);
      if (look_back != nullptr &&
          !std::ranges::all_of(look_back->plan->frames, &operators::LookBackPlan::Frame::expires))
        add(2, "keeps something of every key for ever, since a frame has no RANGE of time");
      add(2, "then");
      add_path(query, placed.out);
      if (!placed.out.to) add_ending(query, /*reaches_target=*/true, query.dead_letters);
    }
  }

  const Plan& plan_;
  std::string text_;
  std::size_t indent_ = 0;
};

}  // namespace

std::string describe(const Plan& plan) { return Outline(plan).text(); }

}  // namespace weir::plan
