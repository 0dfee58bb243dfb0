// What probe.rs asks about structs with.
#include <type_traits>

// The letter of `StructLayout::numbers` for a byte of a struct, and for a byte of any type.
template <class ks_struct> constexpr char ks_letter_in_members(unsigned ks_at);

template <class ks_type, class = void>
struct ks_numbers {
  static constexpr char ks_letter(unsigned ks_at) {
    using ks_plain = std::remove_cv_t<std::remove_all_extents_t<ks_type>>;
    const char ks_case = ks_at == 0 ? 'A' - 'a' : 0;
    if (ks_at >= sizeof(ks_type)) return '?';
    if constexpr (!std::is_same_v<ks_plain, ks_type>) return ks_numbers<ks_plain>::ks_letter(ks_at % sizeof(ks_plain));
    else if constexpr (std::is_same_v<ks_type, char> || std::is_same_v<ks_type, bool>) return '?';
    else if constexpr (std::is_floating_point_v<ks_type>) return 'f' + ks_case;
    else if constexpr (std::is_integral_v<ks_type>) return (std::is_signed_v<ks_type> ? 'i' : 'u') + ks_case;
#ifdef KS_ARMS  // half.cuh is included
    else if constexpr (std::is_same_v<ks_type, ::float16>) return 'f' + ks_case;
    else if constexpr (std::is_same_v<ks_type, ::bfloat16>) return 'b' + ks_case;
#endif
    else return ks_letter_in_members<ks_type>(ks_at);
  }
};

// A complex number keeps its parts private.
template <class ks_type>
struct ks_numbers<ks_type, std::enable_if_t<sizeof(ks_type) == 2 * sizeof(std::declval<ks_type>().imag())>>
    : ks_numbers<std::decay_t<decltype(std::declval<ks_type>().imag())>[2]> {};

#define KS_LETTERS_4(type, at) ks_numbers<type>::ks_letter(at), ks_numbers<type>::ks_letter(at + 1), ks_numbers<type>::ks_letter(at + 2), ks_numbers<type>::ks_letter(at + 3)
#define KS_LETTERS_16(type, at) KS_LETTERS_4(type, at), KS_LETTERS_4(type, at + 4), KS_LETTERS_4(type, at + 8), KS_LETTERS_4(type, at + 12)

// Only a pointer to a data member matches, as a function has no size.
template <class ks_member, class ks_struct, unsigned long long = sizeof(ks_member)>
void ks_data_member(ks_member ks_struct::*);

#define KS_NO_MEMBER(index)                                    \
  template <class, class = void>                               \
  struct ks_member_##index {                                   \
    static constexpr unsigned long long offset = 0, bytes = 0; \
    using ks_type = char;                                      \
  };

#define KS_MEMBER(index, name)                                                        \
  KS_NO_MEMBER(index)                                                                 \
  template <class ks_struct>                                                          \
  struct ks_member_##index<ks_struct, decltype(ks_data_member(&ks_struct::name))> {   \
    static constexpr unsigned long long offset = __builtin_offsetof(ks_struct, name); \
    static constexpr unsigned long long bytes = sizeof(ks_struct::name);              \
    using ks_type = decltype(ks_struct::name);                                        \
  };

// The letters of a struct's bytes, with zero for one in no member.
struct ks_letters {
  char ks_of[KS_MOST_BYTES];
};

// The members of a union may disagree.
template <class ks_member>
constexpr void ks_merge_letters(ks_letters& ks_all) {
  for (unsigned ks_at = 0; ks_at < ks_member::bytes && ks_member::offset + ks_at < KS_MOST_BYTES; ++ks_at) {
    char& ks_found = ks_all.ks_of[ks_member::offset + ks_at];
    const char ks_own = ks_numbers<typename ks_member::ks_type>::ks_letter(ks_at);
    ks_found = ks_found == 0 || ks_found == ks_own ? ks_own : '?';
  }
}

template <class... ks_members>
constexpr ks_letters ks_merged_letters() {
  ks_letters ks_all = {};
  // Clang limits the length of a fold expression.
  [[maybe_unused]] const bool ks_each[] = {(ks_merge_letters<ks_members>(ks_all), true)...};
  return ks_all;
}

// A variable, so that the hundreds of names that may be members are gone through once for each struct.
template <class... ks_members>
constexpr ks_letters ks_letters_of = ks_merged_letters<ks_members...>();

template <class... ks_members>
constexpr char ks_letter_among(unsigned ks_at) {
  const char ks_found = ks_letters_of<ks_members...>.ks_of[ks_at];
  return ks_found == 0 ? '?' : ks_found;
}
