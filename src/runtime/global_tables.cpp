#include "runtime/global_tables.hpp"

#include <algorithm>

#include "operators/shared_table.hpp"
#include "runtime/chains.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/stream_reader.hpp"

namespace weir::runtime {

struct GlobalTables::Copy {
  Copy(const plan::Plan& plan, const plan::GlobalCopy& planned, state::Storage& storage)
      : stream(plan.streams[planned.stream]),
        table(std::get<operators::Lookup>(planned.node->spec), planned.node->inputs.front().shape,
              planned.node->inputs.back().shape, storage.open_scratch()),
        reader(stream, plan.schemas.get()),
        first(chains.make(planned.node->inputs.back().branches.front().operations, table)) {
    if (stream.event_types) dispatcher.emplace(plan, plan::Intake{.readers = {{.stream = planned.stream}}});
  }

  void apply(const Record& record) {
    incoming.reset(record);
    if (dispatcher && (dispatcher->sort(record, incoming) || !dispatcher->is_for(0))) return;
    Row row;
    if (reader.read(record, incoming, row)) return;
    operators::Context context(incoming.arena, /*rejects_failures=*/false);
    static_cast<void>(first.push(row, context));
  }

  const plan::Stream& stream;
  operators::SharedTable table;
  StreamReader reader;
  std::optional<Dispatcher> dispatcher;
  Incoming incoming;
  Chains chains{nullptr};
  operators::Operator& first;
  std::vector<TopicId> topics;
};

GlobalTables::GlobalTables(const Pipeline& pipeline, state::Storage& storage) : storage_(storage) {
  for (const plan::GlobalCopy& planned : pipeline.plan().global_copies) {
    Copy& copy = *copies_.emplace_back(std::make_unique<Copy>(pipeline.plan(), planned, storage));
    for (const plan::TopicSettings& topic : copy.stream.topics)
      copy.topics.push_back(pipeline.topology().find_topic(topic.name).value());
  }
}

GlobalTables::~GlobalTables() = default;

[[gnu::noinline]] void GlobalTables::apply(TopicId topic, const Record& record) {
  {
    const std::scoped_lock lock(feeding_);
    for (const auto& copy : copies_) {
      if (std::ranges::contains(copy->topics, topic)) copy->apply(record);
    }
  }
  // Others may keep the storage over its budget for a while, and a write for each record would be slow.
  constexpr unsigned records_between_spills = 1024;
  if (++applied_ % records_between_spills == 0) relieve();
}

void GlobalTables::relieve() {
  if (!storage_.is_over_budget()) return;
  for (const auto& copy : copies_) copy->table.spill();
}

operators::SharedTable& GlobalTables::table(std::size_t copy) { return copies_[copy]->table; }

}  // namespace weir::runtime
