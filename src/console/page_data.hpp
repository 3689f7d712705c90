#pragma once

#include <cstddef>
#include <string>

#include "console/history.hpp"

/// The JSON that the page asks for. page/data.js gives its types.
namespace weir::console {

/// What a run is called, and where it runs.
struct Title {
  std::string name;
  bool is_on_kafka = false;
};

std::string plan_json(const Title& title, const Graph& graph, const runtime::Topology& topology);

std::string status_json(const Moment& moment, const Figures& figures, const History& history,
                        const Graph& graph, const runtime::Topology& topology);

/// The latest results of a query, or those that went to a topic or to standard output.
std::string results_json(std::size_t node, const runtime::Excerpts& excerpts, const Graph& graph,
                         const runtime::Pipeline& pipeline);

/// The groups of dead letters, without their records.
std::string reasons_json(const runtime::Excerpts& excerpts, const Graph& graph);
/// The latest letters of the group that has this id there.
std::string letters_json(std::size_t id, const runtime::Excerpts& excerpts, const Graph& graph);

}  // namespace weir::console
