#pragma once

#include <functional>
#include <memory>

#include "console/access.hpp"
#include "console/http.hpp"

namespace weir::console {

/// Serves HTTP on one thread of its own, which no client can hold up.
class Server {
 public:
  /// Both are called on that thread.
  struct Handlers {
    /// For the requests that the Access lets through.
    std::function<Response(const Request&)> answer;
    std::function<void()> each_second;
  };

  /// Takes the port, where clients then wait until start(). Throws RunError.
  explicit Server(Access access);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  Server(Server&&) = delete;
  Server& operator=(Server&&) = delete;
  /// Drops every connection.
  ~Server();

  [[nodiscard]] const Access& access() const;
  /// What the handlers use must outlive this.
  void start(Handlers handlers);

 private:
  class Impl;  // keeps Boost's headers out of other files
  std::unique_ptr<Impl> impl_;
};

}  // namespace weir::console
