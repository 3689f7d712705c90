#pragma once

#include <string>
#include <string_view>

namespace weir::kafka {

/// Why a connection broke or could not be made.
struct Trouble {
  std::string text;
  std::string hint;
  /// The broker or weir has refused the other, so more tries will end the same way.
  bool is_refusal = false;
};

/// Makes sense of a message of librdkafka's, which may be empty. A broker that hangs up says nothing of
/// the reason, but `before_any_answer` the moment at which it does so is a good clue.
[[nodiscard]] Trouble diagnose(std::string_view message, bool before_any_answer);

/// librdkafka's message for a certificate that it does not accept is the same whatever is wrong. This has
/// the reason in its place, given OpenSSL's X509_V_ERR code.
[[nodiscard]] std::string with_certificate_flaw(std::string_view message, int code);

}  // namespace weir::kafka
