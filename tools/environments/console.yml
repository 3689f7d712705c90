# What the console's tests run on, beside the system's Chromium. ./dev installs it into .tools/console.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytest=9.1
  - kafka-python=2.3 # which the common fixtures import
  - selenium=4
  # Independent readers of the metrics and of `weir check --dot`.
  - prometheus_client=0
  - graphviz
  # Makes the README's screenshot small.
  - pillow=12
