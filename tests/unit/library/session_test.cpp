#include <stdexcept>

#include "library/fixtures.hpp"
#include "library/thrown.hpp"

namespace {

using namespace fixtures;
using Numbers = std::vector<int>;

weir::App doubling() {
  weir::App app("test");
  app.stream<int>("in").flat_map_values([](int n) { return Numbers{n, -n}; }).to("out");
  return app;
}

TEST(Session, WritesInsertedValuesOnceCallbacksAreThere) {
  weir::App app("test");
  app.sql("CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');");
  app.sql("INSERT INTO s VALUES (${first}); SELECT n FROM s LIMIT 2;");
  weir::Session session(app, {.variables = {{"first", "1"}}});
  Lines rows;
  session.on_row([&](const std::string& row) { rows.push_back(row); });
  session.push("in", 2);
  session.push("in", 3);
  EXPECT_EQ(rows, (Lines{R"({"N":1})", R"({"N":2})"}));
}

TEST(Session, StampsARecordWithThePresentTime) {
  weir::Session session(doubling());
  weir::Timestamp stamped;
  session.on("out", [&](const weir::Message& message) { stamped = message.timestamp.value(); });
  const auto before = std::chrono::floor<weir::Duration>(std::chrono::system_clock::now());
  session.push("in", 1);
  EXPECT_GE(stamped, before);
}

TEST(Session, WhatACallbackPushesComesAfterWhatWaits) {
  weir::Session session(doubling());
  Numbers seen;
  session.on<int>("out", [&](int n) {
    if (n > 1) session.push("in", n - 1);
    seen.push_back(n);
  });
  session.push("in", 3);
  EXPECT_EQ(seen, (Numbers{3, -3, 2, -2, 1, -1}));
}

TEST(Session, ACallbackThatThrowsLosesAndRepeatsNothing) {
  weir::Session session(doubling());
  Numbers first;
  Numbers second;
  session.on<int>("out", [&](int n) {
    first.push_back(n);
    if (n == 1) throw std::domain_error("no");
  });
  session.on<int>("out", [&](int n) { second.push_back(n); });
  EXPECT_THROW(session.push("in", 1), std::domain_error);
  EXPECT_EQ(second, Numbers());
  session.push("in", 2);
  EXPECT_EQ(first, (Numbers{1, -1, 2, -2}));
  EXPECT_EQ(second, first);
}

TEST(Session, AStepThatPushesMakesADeadLetter) {
  weir::Session* own = nullptr;
  weir::App app("test");
  app.stream<int>("in").for_each([&](int n) { own->push("in", n); });
  weir::Session session(app);
  own = &session;
  Lines errors;
  session.on_dead_letter([&](const weir::DeadLetter& letter) { errors.push_back(letter.error); });
  session.push("in", 1);
  EXPECT_EQ(errors, Lines{"for_each failed: a step's function cannot use the session that runs it"});
}

TEST(Session, RefusesACallbackThatCouldNeverWork) {
  weir::Session session(doubling());
  EXPECT_EQ(thrown_by([&] { session.on<std::string>("out", [](const std::string&) {}); }),
            R"(cannot read "out": the value is INT in the topic, and STRING in the program)");
  EXPECT_EQ(thrown_by([&] { session.on("out", {}); }), "the callback is empty");
}

}  // namespace
