// What the table that probe.rs writes is made of.

#ifdef __CUDACC__
#define KS_FACT_TABLE __device__ __attribute__((used)) unsigned char ks_facts[]
#else
#define KS_FACT_TABLE __attribute__((used)) static const unsigned char ks_facts[]
#endif

// Four bytes, lowest first, whatever the target's byte order.
#define KS_FACT(n) (n) & 255, (n) >> 8 & 255, (n) >> 16 & 255, (n) >> 24 & 255
