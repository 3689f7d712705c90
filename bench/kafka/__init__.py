"""The sections of the benchmark that run on a broker."""
