# The compiler and the libraries that weir is built with. ./dev installs them into .tools/build.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - librdkafka=2.14
  - simdjson=4.6
  - rocksdb=11
  - libprotobuf=7.35
  - libcurl=8.23
  - openssl=3.6
  - libutf8proc=2.11
  - tzdata=2026c
  - re2=2025.11.05
  - pcre2=10.47
  - libabseil=20260526
  - libboost-headers=1.91
  - cli11=2.7
  - fmt=12.1
  - spdlog=1.17
  - snappy=1.2
  - zlib=1.3
  - zstd=1.5
  - gtest=1.18
