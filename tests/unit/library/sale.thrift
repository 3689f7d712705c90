struct Sale {
  1: required string shop
  2: required i64 cents
  3: optional string note
}
