//! Benchmarks of kernsmith beside its peers.
