# What pytest, the broker's launcher and the benchmark run on. ./dev installs it into .tools/test.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytest=9.1
  - jsonschema=4.26
  - kafka-python=2.3
  - fastavro=1.12
  # Its snappy and zstandard codecs.
  - cramjam=2
  - zstandard=0.25
