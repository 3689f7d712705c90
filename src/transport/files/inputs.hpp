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

/// All that a run reads: the script's own rows, the topics that load first, the other row files and the rest
/// of the replay. Row files are merged by event time, with tables first at a tie. Records borrow from this.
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

  /// Throws UsageError if a query would go by the time of rows that have none.
  void require_times() const;
  /// As InputFile::when_quiet, for every file.
  void when_quiet(const std::function<void()>& act);
  /// A script with state gets the partitions of a replay that can be read twice. All else is one partition.
  [[nodiscard]] runtime::Placement place() const;

  /// As Source::read.
  bool read(Batch& batch);

 private:
  /// Of the row file at that position.
  [[nodiscard]] const runtime::Topic& topic_of(std::size_t file) const;
  /// Null if there is none.
  [[nodiscard]] const InputFile* replay() const;
  void plan_row_files(bool loads_first);
  void plan_replay(Pass pass);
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
