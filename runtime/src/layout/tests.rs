//! Checks each transform against the offsets of the elements, listed one by one.
