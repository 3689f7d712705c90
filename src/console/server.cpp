#include "console/server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <chrono>
#include <list>
#include <thread>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "console/limits.hpp"

namespace weir::console {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Failure = boost::system::error_code;
using Answer = std::function<Response(const Request&)>;
using Clock = std::chrono::steady_clock;

/// One client. It lives for as long as it waits for its socket.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const Answer& answer) : socket_(std::move(socket)), answer_(answer) {}

  /// When it began to wait for the present request, or for its response to leave.
  [[nodiscard]] Clock::time_point since() const { return since_; }
  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  void close() {
    Failure ignored;
    std::ignore = socket_.close(ignored);
  }

  void await_request() {
    since_ = Clock::now();
    parse();
  }

 private:
  static constexpr std::size_t read_bytes = 4096;

  /// Goes on with `next` once more has arrived.
  void read(void (Connection::*next)()) {
    const std::size_t before = in_.size();
    in_.resize(before + read_bytes);
    socket_.async_read_some(asio::buffer(in_) + before,
                            [self = shared_from_this(), before, next](Failure failure, std::size_t count) {
                              self->in_.resize(before + count);
                              if (!failure) ((*self).*next)();
                            });
  }

  void parse() {
    const std::size_t end = std::string_view(in_).substr(0, limits::header_bytes).find("\r\n\r\n");
    if (end == std::string_view::npos) {
      if (in_.size() < limits::header_bytes) {
        read(&Connection::parse);
      } else {
        respond({.code = Code::headers_too_large, .body = "the request's headers are too large\n"});
      }
      return;
    }
    http::request_parser<http::empty_body> parser;
    parser.header_limit(limits::header_bytes);
    parser.body_limit(boost::none);
    Failure failure;
    in_.erase(0, parser.put(asio::buffer(in_, end + 4), failure));
    if (failure || !parser.is_header_done() || parser.get().count(http::field::host) > 1) {
      respond({.code = Code::bad_request, .body = "the request is not HTTP/1.1\n"});
      return;
    }
    const auto& message = parser.get();
    const Request request{.method = message.method_string(),
                          .target = message.target(),
                          .host = message[http::field::host],
                          .authorization = message[http::field::authorization]};
    // A body is never read, so nothing after one can be.
    respond(answer_(request), parser.is_done() && parser.keep_alive(), request.method == "HEAD");
  }

  void respond(const Response& response, bool keeps_alive = false, bool omits_body = false) {
    since_ = Clock::now();
    out_ = head_of(response, keeps_alive);
    if (!omits_body) out_ += response.body;
    write(0, keeps_alive);
  }

  void write(std::size_t from, bool keeps_alive) {
    socket_.async_write_some(asio::buffer(out_) + from, [self = shared_from_this(), from, keeps_alive](
                                                            Failure failure, std::size_t count) {
      if (!failure) self->after_writing(from + count, keeps_alive);
    });
  }

  void after_writing(std::size_t written, bool keeps_alive) {
    if (written < out_.size()) {
      write(written, keeps_alive);
    } else if (keeps_alive) {
      await_request();
    } else {
      Failure ignored;
      std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
      drain();
    }
  }

  /// To close with bytes unread would reset the connection, and the client might lose the response.
  void drain() {
    in_.clear();
    read(&Connection::drain);
  }

  tcp::socket socket_;
  const Answer& answer_;
  Clock::time_point since_;
  std::string in_;
  std::string out_;
};

}  // namespace

class Server::Impl {
 public:
  explicit Impl(Access access) : access_(std::move(access)) {
    try {
      const tcp::endpoint endpoint(asio::ip::make_address(access_.address), access_.port);
      acceptor_ = tcp::acceptor(context_, endpoint, /*reuse_addr=*/true);
      access_.port = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      throw RunError(
          fmt::format("cannot listen on {}: {}", printable(join_host_and_port(access_.host, access_.port)),
                      error.code().message()),
          error.code() == asio::error::address_in_use
              ? "give --http another port, or port 0 for any that is free"
              : "give --http an address of this machine, and a port from 1024 up");
    }
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  Impl(Impl&&) = delete;
  Impl& operator=(Impl&&) = delete;
  ~Impl() { context_.stop(); }

  [[nodiscard]] const Access& access() const { return access_; }

  void start(Handlers handlers) {
    handlers_ = std::move(handlers);
    answer_ = [this](const Request& request) { return answer(request); };
    clock_.expires_after(std::chrono::seconds(0));
    await_tick();
    thread_ = std::jthread([this] { serve(); });
  }

 private:
  void serve() {
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (const std::exception& error) {
        log::warn(fmt::format("the console has failed, and goes on: {}", error.what()));
      }
    }
  }

  [[nodiscard]] Response answer(const Request& request) const {
    try {
      if (std::optional<Response> refusal = access_.refusal(request)) return *std::move(refusal);
      return handlers_.answer(request);
    } catch (const std::exception& error) {
      log::warn(fmt::format("the console cannot answer: {}", error.what()));
      return {.code = Code::internal_error, .body = "the log says why\n"};
    }
  }

  /// After a failure, such as a lack of descriptors, the next tick tries again.
  void accept() {
    is_accepting_ = true;
    acceptor_.async_accept([this](Failure failure, tcp::socket socket) {
      is_accepting_ = false;
      if (failure) return;
      accept();
      make_room();
      const auto connection = std::make_shared<Connection>(std::move(socket), answer_);
      connections_.emplace_back(connection);
      connection->await_request();
    });
  }

  /// Closes what is overdue, and if there is then no room for one more, what has waited longest.
  void make_room() {
    std::shared_ptr<Connection> oldest;
    connections_.remove_if([&, now = Clock::now()](const std::weak_ptr<Connection>& known) {
      const std::shared_ptr<Connection> connection = known.lock();
      if (connection && now - connection->since() >= limits::exchange_time) connection->close();
      if (!connection || !connection->is_open()) return true;
      if (!oldest || connection->since() < oldest->since()) oldest = connection;
      return false;
    });
    if (connections_.size() >= limits::connections) oldest->close();
  }

  void await_tick() {
    clock_.async_wait([this](Failure /*failure*/) {
      clock_.expires_at(std::max(clock_.expiry(), Clock::now() - std::chrono::milliseconds(500)) +
                        std::chrono::seconds(1));
      await_tick();
      if (!is_accepting_) accept();
      make_room();
      handlers_.each_second();
    });
  }

  Access access_;
  Handlers handlers_;
  Answer answer_;
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  asio::steady_timer clock_{context_};
  std::list<std::weak_ptr<Connection>> connections_;
  bool is_accepting_ = false;
  std::jthread thread_;  // last, since it uses the rest
};

Server::Server(Access access) : impl_(std::make_unique<Impl>(std::move(access))) {}
Server::~Server() = default;

const Access& Server::access() const { return impl_->access(); }
void Server::start(Handlers handlers) { impl_->start(std::move(handlers)); }

}  // namespace weir::console
