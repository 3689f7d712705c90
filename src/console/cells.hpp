#pragma once

#include <string>
#include <vector>

#include "runtime/excerpts.hpp"
#include "runtime/pipeline.hpp"

/// Records as people read them. Nothing here asks a registry.
namespace weir::console {

/// A column's name and its value. A string is without its quotes, and anything else is JSON.
struct Cell {
  std::string name;
  std::string text;
};
using Cells = std::vector<Cell>;

/// Of a result of the step.
Cells cells_of(const runtime::Excerpts::Result& result, runtime::StepId step,
               const runtime::Pipeline& pipeline);

/// The members of a JSON object. Any other text is one cell with this name.
Cells cells_of(const runtime::Excerpts::Text& text, const std::string& name);

}  // namespace weir::console
