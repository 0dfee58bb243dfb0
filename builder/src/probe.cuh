// What the table that probe.rs writes is made of.

#ifdef __CUDACC__
#define KS_FACT_TABLE __device__ __attribute__((used)) unsigned char ks_facts[]
#else
#define KS_FACT_TABLE __attribute__((used)) static const unsigned char ks_facts[]
#endif

// Four bytes, lowest first, whatever the target's byte order.
#define KS_FACT(n) (n) & 255, (n) >> 8 & 255, (n) >> 16 & 255, (n) >> 24 & 255

// Only a pointer to a data member matches, as a function has no size.
template <class Member, class Struct, unsigned long long = sizeof(Member)>
void ks_data_member(Member Struct::*);

#define KS_NO_MEMBER(index)                                    \
  template <class, class = void>                               \
  struct ks_member_##index {                                   \
    static constexpr unsigned long long offset = 0, bytes = 0; \
  };

#define KS_MEMBER(index, name)                                                        \
  KS_NO_MEMBER(index)                                                                 \
  template <class ks_struct>                                                          \
  struct ks_member_##index<ks_struct, decltype(ks_data_member(&ks_struct::name))> {   \
    static constexpr unsigned long long offset = __builtin_offsetof(ks_struct, name); \
    static constexpr unsigned long long bytes = sizeof(ks_struct::name);              \
  };
