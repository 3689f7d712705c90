#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"
#include "transport/files/routes.hpp"
#include "transport/files/row_forms.hpp"
#include "transport/files/source.hpp"

namespace weir::files {

/// All that a run reads: the script's own rows, then the row files, then the replay. Row files are merged
/// by event time if any has one, and else follow one another. Records borrow from this.
class Inputs {
 public:
  /// Opens every file, so that none turns out to be missing once output has begun. The arguments must
  /// outlive this.
  Inputs(std::span<const InputRoute> routes, const runtime::Pipeline& pipeline, runtime::Progress& progress,
         const StopCheck& stop);
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;
  Inputs(Inputs&&) = delete;
  Inputs& operator=(Inputs&&) = delete;
  ~Inputs() = default;

  [[nodiscard]] std::span<const InputFile> files() const { return files_; }
  [[nodiscard]] bool can_be_read_again() const;
  [[nodiscard]] bool interrupted() const { return interrupted_; }

  /// As Source::read.
  bool read(Batch& batch);

 private:
  void plan_row_files();
  [[nodiscard]] std::unique_ptr<Source> open_rows_of(std::size_t file);

  const runtime::Pipeline& pipeline_;
  runtime::Progress& progress_;
  std::vector<InputFile> files_;
  std::vector<runtime::TopicId> fed_by_rows_;  // one for each file but the replay
  RowForms forms_;
  /// Opening a source waits for a pipe, so each is opened in its turn.
  std::vector<std::function<std::unique_ptr<Source>()>> openers_;
  std::size_t next_ = 0;
  std::unique_ptr<Source> source_;
  bool interrupted_ = false;
};

}  // namespace weir::files
