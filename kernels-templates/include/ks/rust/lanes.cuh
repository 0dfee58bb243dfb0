// The teams that a body with lanes is compiled for. Each has the library's `#[team]` intrinsics.
//
// A closure reaches them as a lambda whose first argument is a team too: the one that stands at the
// element. `fault` is passed only where the body looks at it afterwards.
#pragma once
#include "ks/lane/extremes.cuh"
#include "ks/lane/per_result.cuh"
#include "ks/meta.cuh"
#include "ks/rust/types.cuh"

namespace ks::rust {

template <class T> KS_FN T least(T a, T b) { return a < b || a != a ? a : b; }
template <class T> KS_FN T greatest(T a, T b) { return a > b || a != a ? a : b; }
KS_FN float least(float a, float b) { return lane::min(a, b); }
KS_FN float greatest(float a, float b) { return lane::max(a, b); }

template <class T>
struct Prefixes {
  const T* data;
};

template <u64 K, class First, class... Rest>
KS_FN auto nth(const First& first, const Rest&... rest) {
  if constexpr (K == 0) return first;
  else return nth<K - 1>(rest...);
}

// A thread of a schedule's `Team`, at the element `at` if it is in a closure.
template <class Team, class Cursor, class... Tags>
struct Member {
  Team& team;
  Cursor at;

  KS_FN u64 lane_len() const { return team.len(); }
  KS_FN u64 lane_index() const { return at->index; }
  template <class T, u64 K> KS_FN T read() const { return rust::bit_cast<T>((*at)[nth<K>(Tags{}...)]); }
  template <class T> KS_FN T prefix(Prefixes<T> prefixes) const { return prefixes.data[at->index]; }

  template <class T, class Element>
  KS_FN T visit(u64 index, Element element) const { return element(standing(team.at(index))); }

  template <class T, class Element, class Op, class... Fault>
  KS_FN T fold(T identity, Element element, Op op, Fault&... fault) const {
    return team.fold(identity, mapping<T>(element), combining<T>(op), fault...);
  }

  template <class T, class Element, class Op, class... Fault>
  KS_FN T fold_ordered(T identity, Element element, Op op, Fault&... fault) const {
    return team.fold_ordered(identity, mapping<T>(element), combining<T>(op), fault...);
  }

  template <class T, int Slot, class Element, class Op, class... Fault>
  KS_FN Prefixes<T> scan(Element element, Op op, Fault&... fault) const {
    return {team.template scan<T, Slot>(mapping<T>(element), combining<T>(op), fault...)};
  }

  template <class Write, class... Fault>
  KS_FN void store(Write write, Fault&... fault) const {
    team.store([&](const auto& cursor, auto& out) KS_INLINE { write(standing(cursor), out); }, fault...);
  }

  template <class At>
  KS_FN Member<Team, const At*, Tags...> standing(const At& cursor) const { return {team, &cursor}; }

  template <class T, class Element>
  KS_FN auto mapping(Element& element) const {
    return [this, &element](const auto& cursor) KS_INLINE -> T { return element(this->standing(cursor)); };
  }

  template <class T, class Op>
  KS_FN auto combining(Op& op) const {
    return [this, &op](T a, T b) KS_INLINE -> T { return op(*this, a, b); };
  }
};

template <class... Tags, class Team>
KS_FN Member<Team, Unit, std::remove_cv_t<std::remove_reference_t<Tags>>...> member(Team& team) { return {team, {}}; }

// The `map` of a body with one fold: that takes one element, and ends the body without a panic.
template <class A, class Read>
struct OneElement {
  A& found;
  u64 index, len;
  Read elements;

  KS_FN u64 lane_len() const { return len; }
  KS_FN u64 lane_index() const { return index; }
  template <class T, u64 K> KS_FN T read() const { return rust::bit_cast<T>(elements(Int<K>{})); }
  template <class... Any> KS_FN void store(Any&&...) const {}

  template <class T, class Element, class Op>
  KS_FN T fold(T, Element element, Op, int& fault) const { return take(element, fault), T{}; }

  template <class T, class Element, class Op>
  KS_FN T fold_ordered(T, Element element, Op, int& fault) const { return take(element, fault), T{}; }

  template <class T, int, class Element, class Op>
  KS_FN Prefixes<T> scan(Element element, Op, int& fault) const { return take(element, fault), Prefixes<T>{}; }

  template <class T> KS_FN T prefix(Prefixes<T>) const { return {}; }

  template <class Element>
  KS_FN void take(Element& element, int& fault) const {
    found = element(*this);
    if (!fault) fault = -1;
  }
};

template <class A, class Body, class... Stored>
KS_FN A one_element(Body body, u64 index, u64 len, const Stored&... stored) {
  A found{};
  const auto elements = [&](auto k) KS_INLINE { return nth<decltype(k)::value>(stored...); };
  body(OneElement<A, decltype(elements)>{found, index, len, elements});
  return found;
}

// The `map` of `dot`. Integers wrap.
template <class A, class T>
KS_FN A product(T x, T y) {
  if constexpr (std::is_integral_v<A>) return A(u64(x) * u64(y));
  else return A(x) * A(y);
}

// An output that `map` has no use for.
template <class T> KS_FN T& discarded(T&& output) { return output; }

// Its `post`: the fold is done. For a scan, `total` is the prefix of the one element to store.
template <class A>
struct Total {
  const A& total;
  u64 len;

  struct Outputs {
    template <class T> KS_FN T& operator[](T& output) const { return output; }
  };

  KS_FN u64 lane_len() const { return len; }
  template <class T, class... Any> KS_FN T fold(Any&&...) const { return total; }
  template <class T, class... Any> KS_FN T fold_ordered(Any&&...) const { return total; }
  template <class T, int, class... Any> KS_FN Prefixes<T> scan(Any&&...) const { return {}; }
  template <class T> KS_FN T prefix(Prefixes<T>) const { return total; }

  template <class Write, class... Fault>
  KS_FN void store(Write write, Fault&...) const {
    Outputs outputs;
    write(*this, outputs);
  }
};

}  // namespace ks::rust
