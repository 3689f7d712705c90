cpp_include "x.h"
namespace * a.b // note
# note
const i32 MOST = 0x10; /* note */
const list<string> NAMES = ["a", 'b']
enum Level { LOW = -1, HIGH (tag = "x") }
typedef set<Level> Levels
exception Oops { 1: string why = "none" }
service Depot { oneway void ping(), Oops find(1: i64 id) throws (1: Oops oops) }
struct Item { 1: required double weight = 1.5e2; 2: map<string, i32> most = {"a": MOST}, 3: Level level = Level.LOW
  4: Oops last = {"why": "x"} 5: Levels levels = [] } (final = "true")
