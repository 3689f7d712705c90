// Three Avro types share the topic billing. Each becomes a Payment, and a record of any other type goes to
// unread-billing with its bytes and the reason. In examples/avro-standardizer:
//
//   standardizer --replay billing.jsonl --schema-registry schemas --output payments=out/payments.jsonl

#include <cctype>
#include <cstdint>
#include <string>
#include <variant>
#include <weir/weir.hpp>

namespace billing {

using Amount = weir::Decimal<12, 2>;

struct CardCharge {
  std::int64_t cents = 0;
  std::string currency;
  weir::Timestamp charged_at;
};
WEIR_FIELDS(CardCharge, cents, currency, charged_at)

struct Money {
  Amount amount;
  std::string currency;
};
WEIR_FIELDS(Money, amount, currency)

struct BankTransfer {
  Money money;
  weir::Date booked_on;
};
WEIR_FIELDS(BankTransfer, money, booked_on)

struct Refund {
  Amount amount;
  std::string currency;
  weir::Timestamp refunded_at;
};
WEIR_FIELDS(Refund, amount, currency, refunded_at)

using Event = std::variant<CardCharge, BankTransfer, Refund>;

// The one shape that consumers see.
struct Payment {
  std::string kind;
  Amount amount;
  std::string currency;
  weir::Timestamp paid_at;
};
WEIR_FIELDS(Payment, kind, amount, currency, paid_at)

Payment payment_of(CardCharge it) {
  for (char& c : it.currency) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return {"card", {it.cents}, it.currency, it.charged_at};
}
Payment payment_of(const BankTransfer& it) {
  return {"transfer", it.money.amount, it.money.currency, it.booked_on};
}
Payment payment_of(const Refund& it) { return {"refund", {-it.amount.units}, it.currency, it.refunded_at}; }

Payment standardize(const Event& event) {
  return std::visit([](const auto& one) { return payment_of(one); }, event);
}

}  // namespace billing

int main(int argc, char** argv) {
  weir::App app("standardizer");
  app.stream<std::string, billing::Event>(
         "billing", {.value = weir::avro(),
                     .event_types = {"billing.CardCharge", "billing.BankTransfer", "billing.Refund"},
                     .dead_letters = "unread-billing"})
      .map_values(billing::standardize)
      .to("payments", {.value = weir::avro("billing.Payment"), .key_field = "account"});
  return app.main(argc, argv);
}
