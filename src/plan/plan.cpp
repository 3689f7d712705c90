#include "plan/plan.hpp"

namespace weir::plan {

const Field& Stream::column(std::size_t position) const {
  return position < key.columns.size() ? key.columns[position] : value.columns[position - key.columns.size()];
}

std::vector<ToStream> Query::sinks() const {
  std::vector<ToStream> all = side_sinks;
  if (const auto* sink = std::get_if<ToStream>(&target)) all.insert(all.begin(), *sink);
  return all;
}

const Stream* Plan::first_typed_stream(const Intake& intake) const {
  for (const Intake::Reader& reader : intake.readers) {
    if (streams[reader.stream].event_types) return &streams[reader.stream];
  }
  return nullptr;
}

std::vector<const TopicSettings*> Plan::topics_written_by(const Intake& intake) const {
  std::vector<const TopicSettings*> topics;
  if (intake.is_literal()) {
    for (const Literals& rows : literals) {
      topics.push_back(&streams[rows.stream].topics.front());
      topics.push_back(&streams[rows.stream].dead_letters.topic);
    }
  }
  for (const Intake::Reader& reader : intake.readers) {
    for (const Intake::Use& use : reader.uses) {
      const Query& query = queries[use.query];
      for (const ToStream& sink : query.sinks()) topics.push_back(&streams[sink.stream].topics.front());
      topics.push_back(&query.reads[use.read].dead_letters.topic);
      if (!query.nodes.empty()) topics.push_back(&query.dead_letters.topic);
    }
    topics.push_back(&streams[reader.stream].dead_letters.topic);
  }
  return topics;
}

std::size_t Plan::current(std::size_t stream) const {
  while (streams[stream].replaced_by) stream = *streams[stream].replaced_by;
  return stream;
}

}  // namespace weir::plan
