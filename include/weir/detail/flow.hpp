#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/cells.hpp"
#include "weir/topic.hpp"
#include "weir/windows.hpp"

/// The builder without its types. Nothing is checked until the application is compiled.
namespace WEIR_NAMESPACE::detail {

struct Graph;

/// What leaves one step of an application.
struct Flow {
  std::shared_ptr<Graph> graph;
  std::size_t step = 0;
};

/// One event, as a function of the program meets it.
class WEIR_API Event {
 public:
  Cell key;
  Cell value;
  Memory memory;

  [[nodiscard]] virtual Metadata metadata() const = 0;
  /// Before values are made and emitted. What was made of the last event is gone.
  void make_room() {
    memory.at_hand = std::span(room_).subspan(1);
    emitted_ = 0;
  }
  /// Hands on another in its place, once the function has returned.
  void emit(Cell new_key, Cell new_value) {
    if (emitted_ > 0) return emit_another(new_key, new_value);
    emitted_ = 1;
    first_[0] = new_key;
    first_[1] = new_value;
  }

 protected:
  virtual void emit_another(Cell new_key, Cell new_value) = 0;

  // Most functions emit once at most, and that takes no call.
  std::size_t emitted_ = 0;
  std::array<Cell, 2> first_;
  /// The first is kept for a key. With the members of a struct after it, that is a row.
  std::array<Cell, 32> room_;

  Event() = default;
  Event(const Event&) = default;
  Event& operator=(const Event&) = default;
  ~Event() = default;
};

/// Where an event goes next. A filter has these two ways, a choice has any number, and other steps have one.
using Way = std::size_t;
inline constexpr Way onward = 0;
inline constexpr Way nowhere = 1;

using Code = std::function<Way(Event&)>;

using Merger = std::function<Cell(Cell earlier, Cell later, Memory&)>;

/// The state of an aggregate function. A null state has had no rows.
struct Accumulator {
  Schema state;
  std::function<Cell(Cell state, std::span<const Cell> arguments, Memory&)> add;
  /// Empty if two cannot be merged.
  Merger merge;
};

enum class JoinKind : std::uint8_t { inner, left, outer };

WEIR_API Flow add_source(const std::shared_ptr<Graph>& graph, std::vector<std::string> topics,
                         SourceOptions options, Schema key, Schema value, bool is_table);
WEIR_API void add_sink(const Flow& from, std::string topic, SinkOptions options);

// `label` is what messages call the function.
WEIR_API Flow add_filter(const Flow& from, std::string label, Code code);
/// Without a `key`, each event keeps its own.
WEIR_API Flow add_transform(const Flow& from, std::string label, std::optional<Schema> key, Schema value,
                            Code code);
/// Only add_way() can follow.
WEIR_API Flow add_choice(const Flow& from, Code code);
WEIR_API Flow add_way(const Flow& choice, Way way);
WEIR_API void add_for_each(const Flow& from, std::string name, Code code);
WEIR_API Flow add_validation(const Flow& from, std::string schema_file, ValidationOptions options);
WEIR_API Flow add_changes(const Flow& table);
WEIR_API Flow add_merge(const Flow& first, const Flow& second);

/// Without an accumulator, it counts.
WEIR_API Flow add_aggregation(const Flow& from, std::string label, std::optional<Windows> windows,
                              std::optional<Accumulator> accumulator);
/// Its value is a structure of the left value and the right one. Only two streams have a window.
WEIR_API Flow add_join(const Flow& left, const Flow& right, JoinKind kind, std::optional<JoinWindow> window);

}  // namespace WEIR_NAMESPACE::detail
