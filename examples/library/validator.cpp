// Messages that fit the schema go to valid-messages untouched, with their key, headers and timestamp.
// Every other one goes to invalid-messages with the reason and its original bytes. In examples/validator:
//
//   validator --input input-messages=messages.jsonl

#include <weir/weir.hpp>

int main(int argc, char** argv) {
  weir::App app("validator");
  app.stream<weir::Bytes>("input-messages", {.dead_letters = "invalid-messages"})
      .validate("message.schema.json", {.assert_formats = true})
      .to("valid-messages");
  return app.main(argc, argv);
}
