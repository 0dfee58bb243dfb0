//! Turns a kernsmith kernel spec into CUDA and host C++ source.
