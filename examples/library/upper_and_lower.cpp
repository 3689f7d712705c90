// Turns each string into two records: its upper-case form as the key with the value 1000, and its lower-case
// form with 9000. Only ASCII letters change.
//
//   upper_and_lower --input words=words.txt --output scores=-

#include <cctype>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>
#include <weir/weir.hpp>

namespace {

std::vector<std::pair<std::string, std::int32_t>> both_cases(const std::string& word) {
  std::string upper;
  std::string lower;
  for (const char c : word) {
    upper += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    lower += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return {{upper, 1000}, {lower, 9000}};
}

}  // namespace

int main(int argc, char** argv) {
  weir::App app("upper-and-lower");
  app.stream<std::string>("words").flat_map(both_cases).to("scores");
  return app.main(argc, argv);
}
