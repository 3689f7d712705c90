#include "plan/plan.hpp"

namespace weir::plan {

const Field& Stream::column(std::size_t position) const {
  static const std::array<Field, pseudo_names.size()> pseudo_columns = {{
      {.name = std::string(pseudo_names[0]), .type = Type(TypeKind::bigint)},
      {.name = std::string(pseudo_names[1]), .type = Type(TypeKind::integer)},
      {.name = std::string(pseudo_names[2]), .type = Type(TypeKind::bigint)},
      {.name = std::string(pseudo_names[3]), .type = Type(TypeKind::bytes)},
  }};
  if (position < key.columns.size()) return key.columns[position];
  if (position < column_count()) return value.columns[position - key.columns.size()];
  return pseudo_columns[position - column_count()];
}

std::vector<const TopicSettings*> Plan::topics_written_by(const Stage& stage) const {
  std::vector<const TopicSettings*> topics;
  for (const Stage::Reader& reader : stage.readers) {
    for (const std::size_t index : reader.queries) {
      const Query& query = queries[index];
      if (const auto* sink = std::get_if<ToStream>(&query.target))
        topics.push_back(&streams[sink->stream].topic);
      topics.push_back(&query.dead_letters.topic);
    }
    topics.push_back(&streams[reader.stream].dead_letters.topic);
  }
  return topics;
}

}  // namespace weir::plan
