//! Compiles kernsmith kernels to fatbins and host objects from a build script.
