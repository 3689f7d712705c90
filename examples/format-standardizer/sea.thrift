struct Consignment {
  1: required string reference
  2: required bool landed
  3: required i32 grams
}
