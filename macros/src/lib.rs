//! The procedural macros of kernsmith.
