#include "cli/signals.hpp"

#include <atomic>
#include <csignal>

namespace weir::cli {
namespace {

std::atomic<runtime::Run*> stoppable = nullptr;

void request_stop(int /*signal*/) {
  if (runtime::Run* run = stoppable) run->request_stop();
}

void handle(int signal, void (*handler)(int), unsigned flags = 0) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | flags);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void ignore_write_signals() {
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
}

StopOnSignal::StopOnSignal(runtime::Run& run) {
  stoppable = &run;
  handle(SIGTERM, request_stop);
  handle(SIGINT, request_stop, SA_RESETHAND);
}

// The handlers stay, so that a late signal does not cut the closing summary short.
StopOnSignal::~StopOnSignal() { stoppable = nullptr; }

}  // namespace weir::cli
