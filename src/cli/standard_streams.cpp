#include "cli/standard_streams.hpp"

#include <cerrno>
#include <cstdio>

#include "base/error.hpp"

namespace weir::cli {
namespace {

bool write_all(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

}  // namespace

bool write_output(std::string_view text) {
  if (write_all(stdout, text)) return true;
  if (errno == EPIPE) return false;
  throw RunError("cannot write to standard output: " + describe_errno(errno));
}

void write_message(std::string_view text) { write_all(stderr, text); }

}  // namespace weir::cli
