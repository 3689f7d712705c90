// Session and TestDriver.

#include "weir/session.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "library/compile.hpp"
#include "library/dead_letters.hpp"
#include "library/errors.hpp"
#include "library/local_run.hpp"
#include "library/run_setting.hpp"
#include "library/typed_reader.hpp"
#include "library/typed_writer.hpp"
#include "weir/test_driver.hpp"

namespace weir::v1 {

using library::Result;
using library::with_public_errors;

/// Hands results to the program's callbacks, and only while the tasks are at rest.
class detail::Embedding {
 public:
  Embedding(const Graph& graph, const cli::Setting& setting, std::optional<std::int64_t> clock)
      : run_(library::compile(graph, setting.compile), setting.run.memory_bytes, clock) {}

  [[nodiscard]] library::LocalRun& run() { return run_; }
  [[nodiscard]] Arena& arena() { return arena_; }

  library::TypedWriter& writer(const std::string& topic, const Schema* key, const Schema* value) {
    return writers_.try_emplace({topic, key, value}, run_.pipeline().plan(), topic, *key, *value)
        .first->second;
  }

  void listen(std::function<void(const Result&)> listener) { listeners_.push_back(std::move(listener)); }

  template <class Work>
  void drive(Work work) {
    with_public_errors([&] { work(run_); });
    deliver();
  }

  /// Within a callback it does nothing, as the call further out will go on.
  void deliver() {
    if (run_.is_at_work() || std::exchange(is_delivering_, true)) return;
    try {
      for (std::deque<Result>& results = run_.results(); !results.empty(); results.pop_front()) {
        while (next_listener_ < listeners_.size()) listeners_[next_listener_++](results.front());
        next_listener_ = 0;
      }
    } catch (...) {
      is_delivering_ = false;
      throw;
    }
    is_delivering_ = false;
  }

 private:
  library::LocalRun run_;
  std::map<std::tuple<std::string, const Schema*, const Schema*>, library::TypedWriter> writers_;
  Arena arena_;
  /// A deque, since one may add another while it is being called.
  std::deque<std::function<void(const Result&)>> listeners_;
  /// The first that has not had the first result.
  std::size_t next_listener_ = 0;
  bool is_delivering_ = false;
};

namespace {

/// Says which topic an error is about.
template <class Work>
auto attempt(std::string_view action, const std::string& topic, Work work) {
  try {
    return with_public_errors(work);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot {} {}: {}", action, quote(topic), error.what()), error.hint());
  }
}

template <class Signature>
void require_callback(const std::function<Signature>& callback) {
  if (!callback) throw Error("the callback is empty");
}

}  // namespace

Session::Session(const App& app, const SessionOptions& options) : Session(app, options, std::nullopt) {
  library::show_warnings(detail::Graph::of(app), embedding_->run().pipeline());
}

Session::Session(const App& app, const SessionOptions& options, std::optional<Timestamp> clock)
    : embedding_(with_public_errors([&] {
        const detail::Graph& graph = detail::Graph::of(app);
        const RunOptions same{.settings = options.settings,
                              .schema_registry = options.schema_registry,
                              .variables = options.variables,
                              .memory_bytes = options.memory_bytes};
        return std::make_unique<detail::Embedding>(
            graph, library::setting_of(same, graph.name),
            clock.transform([](Timestamp time) { return time.time_since_epoch().count(); }));
      })) {}

Session::~Session() = default;

void Session::push(const Message& message) {
  embedding_->drive([&](library::LocalRun& run) { run.push(message); });
}

void Session::idle() {
  embedding_->drive([](library::LocalRun& run) { run.idle(); });
}

void Session::close() {
  embedding_->drive([](library::LocalRun& run) { run.close(); });
}

void Session::on(const std::string& topic, std::function<void(const Message&)> callback) {
  require_callback(callback);
  with_public_errors([&] { embedding_->run().require_written(topic); });
  embedding_->listen([topic, callback = std::move(callback)](const Result& result) {
    if (result.kind != Result::Kind::row && result.message.topic == topic) callback(result.message);
  });
}

void Session::on_dead_letter(std::function<void(const DeadLetter&)> callback) {
  require_callback(callback);
  embedding_->listen([callback = std::move(callback)](const Result& result) {
    if (result.kind != Result::Kind::may_be_dead_letter) return;
    if (const std::optional<DeadLetter> letter = library::read_dead_letter(result.message)) callback(*letter);
  });
}

void Session::on_row(std::function<void(const std::string&)> callback) {
  require_callback(callback);
  embedding_->listen([callback = std::move(callback)](const Result& result) {
    if (result.kind == Result::Kind::row) callback(result.message.value.value());
  });
}

void Session::push_cells(Message message, std::optional<Window> window, const detail::Schema* key,
                         const detail::Schema* value, const CellWriter& write) {
  with_public_errors([&] { embedding_->run().require_read(message.topic); });
  attempt("push to", message.topic, [&] {
    Arena& arena = embedding_->arena();
    arena.reset();
    detail::Memory memory = library::memory_in(arena);
    const auto [key_cell, value_cell] = write(memory);
    embedding_->writer(message.topic, key, value)
        .write(library::value_of(key_cell), library::value_of(value_cell), window, arena, message);
  });
  push(message);
}

std::function<void(const Message&)> Session::cell_reader(const std::string& topic, const detail::Schema* key,
                                                         const detail::Schema* value, CellReader read) {
  const library::LocalRun& run = embedding_->run();
  with_public_errors([&] { run.require_written(topic); });
  auto reader = attempt("read", topic, [&] {
    return std::make_shared<library::TypedReader>(run.pipeline().plan(), topic, *key, *value);
  });
  return [reader = std::move(reader), read = std::move(read)](const Message& message) {
    const std::function<void()> hand_over = attempt("read", message.topic, [&] {
      const library::TypedReader::Read parts = reader->read(message);
      return read(message, library::cell_of(parts.key), library::cell_of(parts.value), parts.window);
    });
    hand_over();
  };
}

TestDriver::TestDriver(const App& app, const SessionOptions& options) : Session(app, options, Timestamp()) {
  embedding().listen([this](const Result& result) {
    if (result.kind != Result::Kind::row) messages_[result.message.topic].push_back(result.message);
  });
  on_dead_letter([this](const DeadLetter& letter) { dead_letters_.push_back(letter); });
  on_row([this](const std::string& row) { rows_.push_back(row); });
  idle();
}

Timestamp TestDriver::now() const { return Timestamp(Duration(embedding().run().now())); }

void TestDriver::advance(Duration duration) {
  embedding().drive([&](library::LocalRun& run) { run.advance(duration.count()); });
}

std::vector<Message>& TestDriver::unread(const std::string& topic) {
  embedding().drive([&](const library::LocalRun& run) { run.require_written(topic); });
  return messages_[topic];
}

std::vector<Message> TestDriver::read(const std::string& topic) { return std::exchange(unread(topic), {}); }

std::vector<DeadLetter> TestDriver::dead_letters() {
  embedding().deliver();
  return std::exchange(dead_letters_, {});
}

std::vector<std::string> TestDriver::rows() {
  embedding().deliver();
  return std::exchange(rows_, {});
}

}  // namespace weir::v1
