# What pytest, the broker's launcher and the benchmark run on. ./dev installs it into .tools/test.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytest=9.1
  - jsonschema=4.26
  - pyyaml=6
  - kafka-python=2.3
  - fastavro=1.12
  # Its snappy and zstandard codecs.
  - cramjam=2
  - zstandard=0.25
  # The other independent clients. libprotobuf has protoc.
  - python-confluent-kafka=2.14
  - protobuf=6.33
  - libprotobuf=6.33
  - thrift=0.20
  - thrift-compiler=0.22
  # What confluent-kafka's serializers import.
  - attrs=26
  - authlib=1.6
  - cachetools=7
  - googleapis-common-protos=1.75
  - httpx=0.28
  - orjson=3
  # An independent reader of the metrics.
  - prometheus_client=0
