weir_module(PUBLIC weir_base PRIVATE absl::btree absl::hash RocksDB::rocksdb)
