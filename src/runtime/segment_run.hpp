#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "operators/stateful.hpp"
#include "runtime/accounts.hpp"
#include "runtime/chains.hpp"
#include "runtime/repartition.hpp"
#include "runtime/segment.hpp"
#include "runtime/task.hpp"

namespace weir::runtime {

/// What the parts of one task share. It must outlive them.
struct TaskParts {
  TaskParts(const Blueprint& of, std::int32_t number, const Wiring& wiring)
      : blueprint(of),
        partition(number),
        outlet{.plan = of.plan, .topology = of.topology, .wiring = wiring},
        accounts(outlet) {}

  Blueprint blueprint;
  std::int32_t partition;
  Outlet outlet;
  Accounts accounts;
  Arena scratch;  ///< Of the query that is running.
  std::map<TopicId, state::Shard*> shards;
};

/// One partition of a segment: its operators, and the time that acts on them.
/// Calls that return bool say whether the run may go on, and follow Accounts::begin().
class SegmentRun {
 public:
  /// Where the rows of one entry come in.
  struct Door {
    Checkpoint checkpoint;
    std::vector<operators::Operator*> chains;
    bool moves_time = false;
  };

  SegmentRun(TaskParts& task, const Segment& segment);
  SegmentRun(const SegmentRun&) = delete;
  SegmentRun& operator=(const SegmentRun&) = delete;
  SegmentRun(SegmentRun&&) = delete;
  SegmentRun& operator=(SegmentRun&&) = delete;
  ~SegmentRun() = default;

  [[nodiscard]] bool keeps_time() const { return !query_.nodes.empty(); }
  [[nodiscard]] const Door& door(Entry entry) const { return doors_.at(entry); }

  /// Lets time move on to a source's row, before it is pushed.
  [[nodiscard]] bool see(std::int64_t timestamp);
  /// Takes a source's row through the query.
  [[nodiscard]] Verdict push(const Door& door, const Row& row) {
    if (is_timed_ && door.moves_time && !is_usable(row.timestamp)) [[unlikely]]
      return refuse_time(door, row.timestamp);
    context_.begin_record();
    Verdict fault = task_.accounts.run(door.checkpoint.step, door.chains, row, context_);
    may_have_due_ = true;
    return fault;
  }

  // For the records of a repartition topic. `feed` is its port's position in the segment.
  [[nodiscard]] bool receive(std::size_t feed, const Record& record);
  [[nodiscard]] bool reject(const Record& record, const Fault& fault);
  [[nodiscard]] std::int64_t time_of(std::size_t feed, const Record& record) const;
  [[nodiscard]] std::int64_t frontier(std::size_t feed) const { return watermark_.frontier(feed); }

  // As a Task's. `reading` is the least among inputs().
  [[nodiscard]] const std::vector<TopicId>& inputs() const { return inputs_; }
  [[nodiscard]] bool is_busy();
  [[nodiscard]] bool work();
  void tick(Reading reading, std::int64_t now, Output& out);
  void finish(TopicId input, Ending ending);
  void write_down();
  void report(Vitals& vitals) const;

 private:
  struct NodeRun {
    const plan::Query::PlacedNode* planned = nullptr;
    operators::Stateful* code = nullptr;
    operators::Operator* next = nullptr;
    operators::Operator* right = nullptr;
    operators::Operator* in_order = nullptr;
    /// The watermark, as far as the nodes before it in the segment let it go.
    std::int64_t time = 0;
    /// That of the node or the sender that it feeds, if any.
    std::int64_t* time_of_next = nullptr;
  };
  struct Feed {
    Port into;
    const operators::Shape* shape = nullptr;
    operators::Operator* port = nullptr;
    std::size_t senders = 0;
    bool has_events = false;
    bool moves_time = false;
    std::vector<Value> columns;
  };
  struct Sending {
    RepartitionSender* sender = nullptr;
    std::int64_t time = 0;
  };

  /// Windows add lengths to times, and must not overflow.
  static bool is_usable(std::int64_t time) { return time >= 0 && time < std::int64_t{1} << 62; }
  [[nodiscard]] Verdict refuse_time(const Door& door, std::int64_t time);

  void add_nodes(const Segment& segment);
  void add_inputs(const Segment& segment);
  operators::Operator& make_path(const plan::Path& path, const Way& way);
  operators::Operator& make_end(const plan::Path& path, const Way& way);
  operators::Operator& make_sender(Port port, const Way& way);
  operators::Operator& entrance(Port port);

  /// A sender that had caught up before this task began may have found a backlog since, as at a new start.
  [[nodiscard]] bool is_from_before_start(const Record& record) const;
  [[nodiscard]] bool is_finished() const;
  /// Whether time alone may yet bring a row that would be late if the tasks downstream went on without this.
  [[nodiscard]] bool may_give_old_rows() const;
  [[nodiscard]] bool fire(const NodeRun& node);
  [[nodiscard]] bool hand_on(const NodeRun& node, const operators::Firing& firing);
  [[nodiscard]] state::Shard& home_of_watermark() const;
  /// The first that moves its time.
  [[nodiscard]] TopicId leading_input() const;
  /// What the tasks read that send by this way.
  [[nodiscard]] TopicId topic_behind(Way way) const;

  TaskParts& task_;
  std::size_t position_;
  const plan::Query& query_;
  const Numbering::OfQuery& numbers_;
  bool is_timed_;
  operators::Context context_;
  Chains chains_;
  std::vector<TopicId> inputs_;

  std::map<Entry, Door> doors_;
  std::map<std::size_t, NodeRun> nodes_;
  std::vector<NodeRun*> node_order_;  // the same, for the loops that each record runs
  std::vector<Feed> feeds_;
  std::map<std::pair<Port, Way>, Sending> senders_;
  operators::Operator* sink_ = nullptr;
  std::optional<Checkpoint> repartitioned_;
  std::optional<Checkpoint> timed_;

  Watermark watermark_;
  std::string written_watermark_;
  /// The nodes and senders have yet to catch up with the watermark.
  bool is_behind_ = false;
  /// A row may have been stored that is due at once.
  bool may_have_due_ = false;
  /// IDLE_TIMEOUT acts once, in the first segment that has state to remember it by. Those before it report
  /// how long they have been quiet, and those after it follow its watermark.
  bool passes_quiet_time_ = query_.time.idle_timeout.has_value();
  bool had_rows_ = true;
  std::int64_t quiet_since_ = 0;
  std::int64_t started_at_ = task_.outlet.wiring.wall_clock();
  std::set<TopicId> finished_;
};

}  // namespace weir::runtime
