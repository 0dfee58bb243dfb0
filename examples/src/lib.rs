//! Example programs for kernsmith.
