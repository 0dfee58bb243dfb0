//! Ready-made kernsmith kernels with NumPy's names and rules.
