weir_module(PUBLIC weir_base PRIVATE absl::btree absl::node_hash_map)
