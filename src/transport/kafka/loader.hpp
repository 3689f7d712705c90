#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/monitor.hpp"
#include "runtime/output.hpp"
#include "runtime/task.hpp"
#include "transport/kafka/committers.hpp"
#include "transport/kafka/job.hpp"
#include "transport/kafka/load.hpp"
#include "transport/kafka/log_reader.hpp"

namespace weir::kafka {

/// Writes a load: what its rows become, and in the same transactions its bookmarks.
///
/// No group fences a loader. Its transactional id does, so each time that it takes the id it reads the
/// bookmarks again before it writes. It recovers from everything in that way.
///
/// Where its rows go straight to a repartition topic, it also sends its watermark there: with its rows, while
/// it waits for more, and once the load is complete.
class Loader {
 public:
  /// Both must outlive this.
  Loader(Job& job, Load& load);

  /// Works until the job is stopping, or the load is complete and none needs to hear so any longer.
  /// Throws if it cannot go on.
  void run();

 private:
  /// A commit, until its outcome is known.
  struct Work {
    Bookmarks bookmarks;
    runtime::Tally tally;
    runtime::CommitNotes notes;
    std::size_t rows = 0;
    std::size_t bytes = 0;
    /// With Wiring::fail_on_error: why the row after these is bad.
    std::optional<std::string> failure;
  };

  void work();
  [[nodiscard]] bool goes_on();
  void pause(Millis duration);

  /// Waits while a rival is writing, then takes the transactional id and catches up.
  [[nodiscard]] bool take_over();
  /// Reads the bookmarks up to the mark, and gives whether others have written more of the load.
  [[nodiscard]] std::optional<bool> catch_up(Mark mark);
  [[nodiscard]] Attempt<Bookmarks> read_bookmarks(Mark mark);

  /// Commits some of the rows.
  [[nodiscard]] bool write(std::span<const InputRow> rows);
  [[nodiscard]] bool process(std::span<const InputRow> rows, Work& work);
  [[nodiscard]] bool hand_over(Work& work);
  [[nodiscard]] Outcome commit(const Bookmarks& bookmarks);
  /// Commits what the task has to tell those downstream, if anything. False if it must take over again.
  [[nodiscard]] bool tell_time(runtime::Reading reading);
  void tell_end();
  void tick(runtime::Reading reading);
  void renew_task();
  void count(Work& work);
  void warn_of_expiry();

  Job& job_;
  Load& load_;
  std::unique_ptr<Committer> committer_;
  LogReader reader_;
  runtime::StageId stage_;
  bool keeps_time_;
  std::unique_ptr<runtime::Task> task_;
  runtime::Output output_;

  std::size_t budget_;
  std::optional<Work> doubt_;
  std::optional<std::string> failure_;
  std::uint64_t written_ = 0;
  /// How long the bookmarks must stand still before this takes over.
  Millis stand_by_{0};
  std::optional<Deadline> last_chance_;
  bool warned_of_expiry_ = false;
};

}  // namespace weir::kafka
