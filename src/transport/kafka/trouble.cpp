#include "transport/kafka/trouble.hpp"

#include <fmt/format.h>
#include <openssl/x509_vfy.h>

#include <array>
#include <optional>

namespace weir::kafka {
namespace {

constexpr std::string_view wrong_name = "the broker's certificate is for another host name";
constexpr std::string_view out_of_date = "the broker's certificate has expired, or is not valid yet";
constexpr std::string_view untrusted = "the broker's certificate is not trusted";

constexpr std::string_view no_client_certificate =
    "the broker wants a client certificate, and got none that it accepts";
constexpr std::string_view give_a_certificate =
    "set ssl.certificate.location and ssl.key.location to one that the broker trusts";
constexpr std::string_view check_the_port =
    "check that this is a Kafka broker's port, that no firewall is in the way, and that "
    "security.protocol matches the listener";

struct Symptom {
  std::string_view sign;
  /// Empty if the message says it well enough.
  std::string_view cause;
  std::string_view hint;
  bool is_refusal = false;
};

/// The first that fits counts.
constexpr auto symptoms = std::to_array<Symptom>({
    {"Connection refused", "",
     "nothing listens there: check the port, that the broker is running, and its advertised.listeners"},
    {"SASL OAUTHBEARER token", "there is no OAuth token",
     "check the sasl.oauthbearer.* settings, and that the token endpoint answers", true},
    {"Failed to resolve", "", "check the host name, and the broker's advertised.listeners"},
    {wrong_name, "", "use a name that the certificate has, in --brokers and in advertised.listeners", true},
    {out_of_date, "", "renew it, or check this machine's clock", true},
    {untrusted, "", "set ssl.ca.location to the certificate of the authority that signed it", true},
    {"alert bad certificate", no_client_certificate, give_a_certificate, true},
    {"alert certificate required", no_client_certificate, give_a_certificate, true},
    {"alert certificate", "the broker does not accept the client certificate", give_a_certificate, true},
    {"alert unknown ca", "the broker does not accept the client certificate", give_a_certificate, true},
    {"Unsupported SASL mechanism", "the broker does not offer this SASL mechanism",
     "set sasl.mechanism to one that it supports", true},
    {"Request not valid in current SASL state", "this listener does not use SASL",
     "set security.protocol to PLAINTEXT or SSL, or use another port", true},
    {"SASL authentication error: Authentication failed", "the broker refuses the credentials",
     "check sasl.username and sasl.password, and that the user exists for this sasl.mechanism", true},
    {"invalid_token", "the broker refuses the OAuth token", "check the sasl.oauthbearer.* settings", true},
    {"SASL authentication error", "", "check sasl.mechanism, sasl.username and sasl.password"},
    {"PLAINTEXT broker listener", "this listener does not seem to use TLS",
     "set security.protocol to PLAINTEXT or SASL_PLAINTEXT, or use another port"},
    {"SSL handshake", "", "check that this port speaks TLS, and the ssl.* settings"},
});

/// librdkafka names a broker by its protocol, unless that is PLAINTEXT.
std::optional<Symptom> symptom_of_hanging_up(std::string_view message) {
  if (!message.contains("Disconnected")) return std::nullopt;
  if (message.contains("in state APIVERSION_QUERY") && !message.contains("ssl://")) {
    return Symptom{
        .cause = "the listener hangs up at once, as one does that wants TLS",
        .hint = "set security.protocol to SSL or SASL_SSL, or check that this is a Kafka broker's port"};
  }
  if (message.contains("in state UP") && !message.starts_with("sasl_")) {
    return Symptom{.cause = "the broker hangs up at the first request, as one does that wants a SASL login",
                   .hint = "set security.protocol to SASL_SSL or SASL_PLAINTEXT, and the sasl.* settings"};
  }
  return std::nullopt;
}

Trouble trouble_of(const Symptom& symptom, std::string_view message) {
  // "host:9092/bootstrap: Connect failed (after 0ms in state CONNECT)" loses the part in brackets.
  message = message.substr(0, message.rfind(" (after "));
  return {
      .text = symptom.cause.empty() ? std::string(message) : fmt::format("{} ({})", symptom.cause, message),
      .hint = std::string(symptom.hint),
      .is_refusal = symptom.is_refusal};
}

std::string_view flaw_of(int code) {
  switch (code) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH: return wrong_name;
    case X509_V_ERR_CERT_NOT_YET_VALID:
    case X509_V_ERR_CERT_HAS_EXPIRED: return out_of_date;
    default: return untrusted;
  }
}

}  // namespace

Trouble diagnose(std::string_view message, bool before_any_answer) {
  if (message.empty() && before_any_answer) message = "nothing there answered as a broker does";
  // librdkafka takes the first bytes of any answer for a length, and advises a higher limit.
  if (message.contains("Invalid response size") && before_any_answer)
    message = "what answers there does not speak Kafka's protocol, or wants TLS";
  for (const Symptom& symptom : symptoms) {
    if (message.contains(symptom.sign)) return trouble_of(symptom, message);
  }
  const std::optional<Symptom> guess = before_any_answer ? symptom_of_hanging_up(message) : std::nullopt;
  return trouble_of(guess.value_or(Symptom{.hint = check_the_port}), message);
}

std::string with_certificate_flaw(std::string_view message, int code) {
  if (!message.contains("certificate verify failed")) return std::string(message);
  return fmt::format("{}: {}", message.substr(0, message.find(": ")), flaw_of(code));
}

}  // namespace weir::kafka
