#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace weir::test {

/// Answers HTTP requests on a free loopback port, one at a time.
class LoopbackServer {
 public:
  struct Request {
    std::string line;  ///< `GET /path`
    std::string head;
    std::string body;
  };
  struct Reply {
    int status = 200;
    std::string body;
    std::string headers;
  };
  /// In place of a status: closes at once, or says nothing until the client does.
  static constexpr int hang_up = 0;
  static constexpr int stay_silent = 1;

  explicit LoopbackServer(std::function<Reply(const Request&)> answer) : answer_(std::move(answer)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || listen(socket_, 16) != 0 ||
        getsockname(socket_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    host_ = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) serve(client);
    });
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  [[nodiscard]] const std::string& host() const { return host_; }
  [[nodiscard]] std::string url() const { return "http://" + host_; }
  std::vector<Request> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  static bool receive(int client, std::string& text) {
    std::array<char, 4096> chunk{};
    const ssize_t size = recv(client, chunk.data(), chunk.size(), 0);
    if (size > 0) text.append(chunk.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

  void serve(int client) {
    std::string text;
    while (!text.contains("\r\n\r\n")) {
      if (!receive(client, text)) return;
    }
    const std::size_t end = text.find("\r\n\r\n") + 4;
    Request request{
        .line = text.substr(0, text.find(" HTTP/")), .head = text.substr(0, end), .body = text.substr(end)};
    const std::size_t length = request.head.find("Content-Length:");
    while (length != std::string::npos &&
           request.body.size() < std::stoul(request.head.substr(length + 15))) {
      if (!receive(client, request.body)) return;
    }
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(request);
    }
    const Reply reply = answer_(request);
    if (reply.status == stay_silent) receive(client, text);
    if (reply.status == stay_silent || reply.status == hang_up) return;
    text = fmt::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\n{}\r\n{}", reply.status, reply.body.size(),
                       reply.headers, reply.body);
    send(client, text.data(), text.size(), MSG_NOSIGNAL);
  }

  std::function<Reply(const Request&)> answer_;
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string host_;
  std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace weir::test
