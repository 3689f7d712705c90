#include "runtime/driver.hpp"

namespace weir::testing {
namespace {

constexpr std::string_view orders =
    "CREATE STREAM orders (id STRING KEY, amount INT, `Note` STRING, place STRUCT<zone STRING>)"
    " WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');\n";

struct Refusal {
  std::string sql;
  std::string place;
  std::string message;
  std::string hint;  // a part of it
};

std::string declare(const std::string& columns, const std::string& properties) {
  return "CREATE STREAM s " + columns + " WITH (KAFKA_TOPIC='t', " + properties + ");";
}

void expect_refused(const Refusal& refusal) {
  const std::string script = std::string(orders) + refusal.sql;
  SCOPED_TRACE(refusal.sql);
  try {
    compile(script);
    ADD_FAILURE() << "it compiled";
  } catch (const ScriptError& error) {
    EXPECT_EQ(script.substr(error.span().begin, error.span().end - error.span().begin), refusal.place);
    EXPECT_TRUE(std::string_view(error.what()).contains(refusal.message)) << error.what();
    EXPECT_TRUE(!error.hint().empty() && error.hint().contains(refusal.hint)) << error.hint();
  }
}

TEST(Binder, RefusesQueriesWithThePlaceAndAWayOut) {
  for (const Refusal& refusal : std::vector<Refusal>{
           {"SELECT amuont FROM orders;", "amuont", "no column AMUONT in ORDERS", "AMOUNT"},
           {"SELECT note FROM orders;", "note", "no column NOTE", "`Note`"},
           {"SELECT zzzzzz FROM orders;", "zzzzzz", "no column", "ID, AMOUNT, `Note`, PLACE"},
           {R"(SELECT id FROM orders WHERE id = "abcdef";)", R"("abcdef")", "no column", "single quotes"},
           {"SELECT place.zone FROM orders;", "place", "not a stream", "PLACE->"},
           {"SELECT orders.id FROM orders o;", "orders", "not a stream", "called O"},
           {"SELECT id FROM ordres;", "ordres", "no stream named ORDRES", "ORDERS"},
           {"SELECT id FROM orders WHERE amount;", "amount", "WHERE needs a BOOLEAN", "compare"},
           {"SELECT id, amount AS id FROM orders;", "amount AS id", "two columns named ID", "AS"},
           {"SELECT NULL FROM orders;", "NULL", "NULL has none", "CAST"},
           {"CREATE STREAM o AS SELECT amount FROM orders;", "SELECT amount FROM orders", "key column ID",
            "add ID"},
           {"CREATE STREAM o AS SELECT id FROM orders;", "SELECT id FROM orders", "no value columns",
            "not a key"},
           {"CREATE STREAM o AS SELECT id, id AS b FROM orders;", "id AS b", "selected twice",
            "into the value"},
           {"CREATE STREAM o AS SELECT id, ROWTIME FROM orders;", "ROWTIME", "reserved", "another name"},
           {"CREATE STREAM orders AS SELECT * FROM orders;", "orders", "already exists", "another name"},
           {"CREATE STREAM o WITH (VALUE_FORMAT='KAFKA') AS SELECT * FROM orders;", "'KAFKA'", "one column",
            "JSON"},
           {"CREATE STREAM o WITH (KAFKA_TOPIC='../x') AS SELECT * FROM orders;", "'../x'", "valid topic",
            "letters"},
           {"CREATE STREAM o WITH (ON_ERROR='skip') AS SELECT * FROM orders;", "'skip'", "cannot be",
            "DEAD_LETTER"},
           {"CREATE STREAM o WITH (KAFKA_TOPIC='in') AS SELECT * FROM orders;", "'in'", "feed itself",
            "upstream"},
       }) {
    expect_refused(refusal);
  }
}

TEST(Binder, RefusesSourcesWithThePlaceAndAWayOut) {
  const std::string json = "VALUE_FORMAT='JSON'";
  for (const Refusal& refusal : std::vector<Refusal>{
           {"CREATE STREAM s (a INT);", "s", "no KAFKA_TOPIC", "WITH"},
           {declare("(a INT)", "PARTITIONS=1"), "s", "no VALUE_FORMAT", "JSON"},
           {declare("", json), "s", "no columns", "VALUE_SCHEMA_FILE"},
           {declare("(a INT, A INT)", json), "A", "declared twice", "backticks"},
           {declare("(rowtime INT)", json), "rowtime", "reserved", "another name"},
           {declare("(a INT)", "VALUE_FROMAT='JSON'"), "VALUE_FROMAT", "unknown property", "VALUE_FORMAT"},
           {declare("(a INT)", "VALUE_FORMAT='XML'"), "'XML'", "cannot be", "JSON"},
           {declare("(a INT)", json + ", FORMAT='JSON'"), "'JSON'", "both FORMAT and", "alone"},
           {declare("(a INT)", json + ", kafka_topic='u'"), "kafka_topic", "twice", "remove"},
           {declare("(a INT)", json + ", PARTITIONS=0"), "0", "at least 1", "PARTITIONS=3"},
           {declare("(a INT)", json + ", ON_ERROR='NULL'"), "ON_ERROR", "does not apply", "AS SELECT"},
           {declare("(a INT, b INT)", json + ", WRAP_SINGLE_VALUE=false"), "false", "one value column",
            "remove"},
           {declare("(a MAP<INT, INT>)", json), "'JSON'", "STRING keys", "STRING"},
           {declare("(k BOOLEAN KEY, a INT)", json), "s", "K is BOOLEAN", "KEY_FORMAT='JSON'"},
           {declare("(a INT, CHECK (a + 1))", json), "a + 1", "CHECK needs a BOOLEAN", "compare"},
           {declare("(a INT)", json + ", ASSERT_FORMATS=true"), "true", "needs a schema",
            "VALUE_SCHEMA_FILE"},
           {declare("", json + ", VALUE_SCHEMA_FILE='absent.json'"), "'absent.json'", "No such file",
            "relative"},
           {declare("(a INT NOT NULL)", json + ", DEAD_LETTER_TOPIC='t'"), "'t'", "feed itself", "upstream"},
           {"CREATE STREAM s (a INT NOT NULL) WITH (KAFKA_TOPIC='app-dead-letters', FORMAT='JSON');",
            "'app-dead-letters'", "feed itself", "DEAD_LETTER_TOPIC"},
       }) {
    expect_refused(refusal);
  }
}

TEST(Binder, RefusesAPlanFarLargerThanItsScript) {
  std::string columns = "(c INT";
  for (int i = 0; i < 5000; ++i) columns += ", c" + std::to_string(i) + " INT";
  std::string sql = declare(columns + ")", "FORMAT='JSON'");
  for (int i = 0; i < 100; ++i) sql += "SELECT c FROM s;";
  std::string fields = "(a STRUCT<";
  for (int i = 0; i < 10'000; ++i) fields += "f" + std::to_string(i) + " INT, ";
  expect_refused({declare(fields + "last INT>)", "FORMAT='JSON'"), "last", "limit of 10,000", "MAP"});
  expect_refused({sql, "SELECT c FROM s", "limit of 500,000", "split"});
}

TEST(Binder, WarnsOfWhatWasProbablyNotMeant) {
  const runtime::Pipeline pipeline = compile(std::string(orders) + "PRINT orders;");
  ASSERT_EQ(pipeline.warnings().size(), 2U);
  EXPECT_EQ(pipeline.warnings()[0].hint, "its topic is printed by PRINT 'in'");
  EXPECT_EQ(pipeline.warnings()[1].message, "nothing reads ORDERS");
}

TEST(Binder, OrdersTopicsUpstreamFirst) {
  const runtime::Pipeline pipeline =
      compile("CREATE STREAM late (amount INT) WITH (KAFKA_TOPIC='mid', FORMAT='JSON'); SELECT * FROM late;" +
              std::string(orders) +
              "CREATE STREAM m WITH (KAFKA_TOPIC='mid', PARTITIONS=5) AS SELECT * FROM orders;");
  const std::vector<runtime::Topic>& topics = pipeline.topology().topics;
  ASSERT_EQ(topics.size(), 3U);
  EXPECT_TRUE(topics[0].name == "in" && topics[0].is_input());
  EXPECT_TRUE(topics[1].name == "mid" && topics[1].is_read && topics[1].is_sink && topics[1].partitions == 5);
  EXPECT_TRUE(topics[2].name == "app-dead-letters" && topics[2].takes_dead_letters);
  EXPECT_EQ(topics[2].upstream, (std::vector<runtime::TopicId>{0, 1}));
}

}  // namespace
}  // namespace weir::testing
