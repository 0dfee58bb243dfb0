// What the table that probe.rs writes is made of.

#ifdef __CUDACC__
#define KS_ANSWERS __device__ __attribute__((used)) unsigned char ks_answers[]
#else
#define KS_ANSWERS __attribute__((used)) static const unsigned char ks_answers[]
#endif

// Four bytes, lowest first, whatever the target's byte order.
#define KS_ANSWER(n) (n) & 255, (n) >> 8 & 255, (n) >> 16 & 255, (n) >> 24 & 255
