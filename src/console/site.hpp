#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "console/http.hpp"
#include "console/page_data.hpp"
#include "runtime/run.hpp"

namespace weir::console {

/// Answers what is asked about one run. One thread uses it, which is no worker's.
class Site {
 public:
  /// The run has a monitor. The references must outlive this.
  Site(Title title, Graph graph, const runtime::Pipeline& pipeline, runtime::Run& run);

  [[nodiscard]] Response answer(const Request& request);
  /// Once a second.
  void tick();

 private:
  [[nodiscard]] Status status() const;
  [[nodiscard]] Moment observe() const;
  [[nodiscard]] const runtime::Excerpts& excerpts();
  [[nodiscard]] Figures figures_at(const Moment& moment);
  [[nodiscard]] std::optional<std::string> page_data(std::string_view name);

  Title title_;
  Graph graph_;
  const runtime::Pipeline& pipeline_;
  runtime::Run& run_;
  runtime::Excerpts excerpts_;
  History history_;
};

}  // namespace weir::console
