// Runs a validator on a thread beside its own work, which is to wait for a line of input.
// Usage: embedded GUARANTEE --brokers BROKERS --group GROUP

#include <iostream>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>
#include <weir/weir.hpp>

namespace {

struct Message {
  int id = 0;
  std::string event;
};
WEIR_FIELDS(Message, id, event)

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string& group = words.at(5);
  weir::App app("embedded");
  app.stream<Message>(group + "-input", {.dead_letters = group + "-invalid"}).to(group + "-valid");

  const std::jthread worker([&](const std::stop_token& stop) {
    const weir::Summary done = app.run({.brokers = words.at(3),
                                        .group = group,
                                        .at_least_once = words.at(1) == "at-least-once",
                                        .instance_id = "inside",
                                        .stop = stop});
    std::cout << done.read << ' ' << done.written << ' ' << done.dead_letters << '\n';
  });
  std::cin.get();
}
