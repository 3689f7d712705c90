# re2 and GoogleTest leave this in the cache. A second configure would then give -pthread to some targets,
# which could no longer use the precompiled header.
unset(THREADS_HAVE_PTHREAD_ARG CACHE)
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(pcre2 CONFIG REQUIRED COMPONENTS 8BIT)
find_package(protobuf CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(simdjson 4.6 CONFIG REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(utf8proc CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

# These two install no CMake package.
find_path(BOOST_INCLUDE_DIR boost/multiprecision/cpp_int.hpp REQUIRED)
add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${BOOST_INCLUDE_DIR})

find_path(RDKAFKA_INCLUDE_DIR librdkafka/rdkafka.h REQUIRED)
find_library(RDKAFKA_LIBRARY rdkafka REQUIRED)
add_library(RdKafka::rdkafka SHARED IMPORTED)
set_target_properties(RdKafka::rdkafka PROPERTIES IMPORTED_LOCATION ${RDKAFKA_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${RDKAFKA_INCLUDE_DIR})

find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)

# It comes with librdkafka, and so do its headers.
find_library(SASL_LIBRARY sasl2 REQUIRED)

# RocksDB's CMake package asks for the development files of every library that it was built with.
find_path(ROCKSDB_INCLUDE_DIR rocksdb/db.h REQUIRED)
find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)
add_library(RocksDB::rocksdb SHARED IMPORTED)
set_target_properties(RocksDB::rocksdb PROPERTIES IMPORTED_LOCATION ${ROCKSDB_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${ROCKSDB_INCLUDE_DIR})
