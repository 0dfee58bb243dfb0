// CUDA's short vectors for the host, with the same sizes and alignments.
#pragma once
#ifndef __CUDACC__

#define KS_VECTORS(name, T)                                                       \
  struct name##1 { T x; };                                                        \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                              \
  struct name##3 { T x, y, z; };                                                  \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };   \
  inline name##1 make_##name##1(T x) { return {x}; }                              \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                      \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }              \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

KS_VECTORS(char, signed char)
KS_VECTORS(uchar, unsigned char)
KS_VECTORS(short, short)
KS_VECTORS(ushort, unsigned short)
KS_VECTORS(int, int)
KS_VECTORS(uint, unsigned)
KS_VECTORS(long, long)
KS_VECTORS(ulong, unsigned long)
KS_VECTORS(longlong, long long)
KS_VECTORS(ulonglong, unsigned long long)
KS_VECTORS(float, float)
KS_VECTORS(double, double)
#undef KS_VECTORS
#endif
