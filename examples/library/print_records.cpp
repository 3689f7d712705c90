// Prints every record of a topic, as in `orders:0:7: key=a-17 value={"cents":450}`.
//
//   print_records orders --brokers HOST:PORT
//   print_records orders --replay records.jsonl

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <weir/weir.hpp>

namespace {

// Without the std::optional, a record with a null key or value would be a dead letter.
using Data = std::optional<weir::Bytes>;

// Whatever is not plain ASCII becomes \xNN, so that each record takes one line.
std::string shown(const Data& bytes) {
  if (!bytes) return "null";
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char c : bytes->data) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && byte != '\\') {
      text += c;
    } else {
      text += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return text;
}

void print(const Data& key, const Data& value, const weir::Metadata& from) {
  std::printf("%s:%d:%lld: key=%s value=%s\n", std::string(from.topic).c_str(), from.partition,
              static_cast<long long>(from.offset), shown(key).c_str(), shown(value).c_str());
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::fputs("usage: print_records TOPIC [the flags of weir run]\n", stderr);
    return 2;
  }
  weir::App app("print-records");
  app.stream<Data, Data>(argv[1]).for_each(print);
  return app.main(argc - 1, argv + 1);
}
