#include "plan/plan.hpp"

namespace weir::plan {

const Field& Stream::column(std::size_t position) const {
  return position < key.columns.size() ? key.columns[position] : value.columns[position - key.columns.size()];
}

const Stream* Plan::first_typed_stream(const Stage& stage) const {
  for (const Stage::Reader& reader : stage.readers) {
    if (streams[reader.stream].event_types) return &streams[reader.stream];
  }
  return nullptr;
}

std::vector<const TopicSettings*> Plan::topics_written_by(const Stage& stage) const {
  std::vector<const TopicSettings*> topics;
  if (stage.is_literal()) {
    for (const Literals& rows : literals) {
      topics.push_back(&streams[rows.stream].topics.front());
      topics.push_back(&streams[rows.stream].dead_letters.topic);
    }
  }
  for (const Stage::Reader& reader : stage.readers) {
    for (const std::size_t index : reader.queries) {
      const Query& query = queries[index];
      if (const auto* sink = std::get_if<ToStream>(&query.target))
        topics.push_back(&streams[sink->stream].topics.front());
      topics.push_back(&query.dead_letters.topic);
    }
    topics.push_back(&streams[reader.stream].dead_letters.topic);
  }
  return topics;
}

}  // namespace weir::plan
