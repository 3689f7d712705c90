// Copies a topic exactly once, with its keys, headers, timestamps and tombstones.
//
//   copy_topic orders orders-copy --brokers HOST:PORT --until-end
//   copy_topic orders orders-copy --replay records.jsonl --capture copied.jsonl

#include <cstdio>
#include <weir/weir.hpp>

int main(int argc, char** argv) {
  if (argc < 3 || argv[1][0] == '-' || argv[2][0] == '-') {
    std::fputs("usage: copy_topic FROM TO [the flags of weir run]\n", stderr);
    return 2;
  }
  weir::App app("copy-topic");
  // No function looks at a record, so each goes on as it came, even one whose value is null.
  app.stream<weir::Bytes>(argv[1]).to(argv[2]);
  return app.main(argc - 2, argv + 2);
}
