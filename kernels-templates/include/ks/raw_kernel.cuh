// Ties a hand-written kernel to its declaration in Rust.
#pragma once
#include <type_traits>

struct __half;
struct __nv_bfloat16;

// Leaves the kernel's mangled name in a comment of the PTX, for the builder to read. Taking the
// address in earnest would give the cubin relocations that only dynamic parallelism needs.
#define KS_RAW_SYMBOL(variant, ...)                                 \
  __device__ __noinline__ __attribute__((used)) void ks_symbol() {  \
    asm volatile("/* ks_symbol " #variant ";");                     \
    asm volatile("%0" ::"l"((const void*)(__VA_ARGS__)));           \
    asm volatile("*/");                                             \
  }

namespace ks::raw {

// Whether `Theirs` is CUDA's spelling of the element class `Ours`.
template <class Theirs, class Ours>
constexpr bool is_twin = false;

// Whether C++ may see Rust's `Ours` as `Theirs`.
template <class Theirs, class Ours>
constexpr bool same_value() {
  if constexpr (std::is_enum_v<Theirs>) {
    return same_value<std::underlying_type_t<Theirs>, Ours>();
  } else if constexpr (std::is_integral_v<Theirs> && std::is_integral_v<Ours>) {
    return sizeof(Theirs) == sizeof(Ours) && std::is_same_v<Theirs, bool> == std::is_same_v<Ours, bool> &&
           (std::is_signed_v<Theirs> == std::is_signed_v<Ours> || std::is_same_v<Theirs, char>);
  } else {
    return std::is_same_v<Theirs, Ours> || is_twin<Theirs, Ours>;
  }
}

template <class Theirs, class Ours>
constexpr bool same_parameter() {
  if constexpr (std::is_pointer_v<Theirs> && std::is_pointer_v<Ours>) {
    using TheirElement = std::remove_pointer_t<Theirs>;
    using OurElement = std::remove_pointer_t<Ours>;
    return (std::is_const_v<TheirElement> || !std::is_const_v<OurElement>) &&
           (std::is_void_v<TheirElement> ||
            same_value<std::remove_cv_t<TheirElement>, std::remove_cv_t<OurElement>>());
  } else {
    return same_value<Theirs, Ours>();
  }
}

template <class Function>
struct Parameters;

template <class... Theirs>
struct Parameters<void (*)(Theirs...)> {
  static constexpr int count = sizeof...(Theirs);

  template <int position, class Ours>
  static constexpr bool accept() {
    constexpr bool matches[] = {same_parameter<Theirs, Ours>()..., false};
    return matches[position < count ? position : count];
  }
};

template <class... Theirs>
struct Parameters<void (*)(Theirs...) noexcept> : Parameters<void (*)(Theirs...)> {};

}  // namespace ks::raw
