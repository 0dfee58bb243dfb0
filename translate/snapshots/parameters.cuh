// embed: Cheap, can fault: true, reads position: true, reads coordinates: true
using namespace rs::primitive;

static KS_FN u64 fn_Position_axis(rs::Position self, u64 axis, int site, int& fault) {
  if (!(axis < rs::rank(self))) {
    fault = site + 0;
    return {};
  }
  return rs::coordinate(self, axis);
}

static KS_FN f32* fn_RawF32_index(rs::Raw<f32>* self, rs::Array<u64, 2> at, int site, int& fault) {
  if (rs::unlikely(rs::refuses(self, at, site + 0))) { fault = site + 0; return {}; }
  return rs::checked(self, at);
}

static KS_FN f32 fn_embed(rs::Raw<f32>* table, i32 token, rs::Position at, int& fault) {
  rs::Raw<f32>* t2 = table;
  u64 t = fn_Position_axis(at, 1ull, 1, fault);
  if (fault) return {};
  f32* t3 = fn_RawF32_index(t2, rs::Array<u64, 2>{{u64(token), t}}, 2, fault);
  if (fault) return {};
  return *t3;
}

static KS_FN void fn_element(rs::Context env, const ks::abi::RawSlot& table, int token, float& result) {
  int _bad_index = 0;
  auto _0 = rs::Raw<f32>{&table, env.is_dense, {&_bad_index}};
  int fault = 0;
  const auto _result = fn_embed(&_0, rs::bit_cast<i32>(token), env.position, fault);
  result = rs::bit_cast<float>(_result);
  env.panics->note(fault);
  env.panics->note(_bad_index);
}

// tally: Light, can fault: true, reads position: false, reads coordinates: false
using namespace rs::primitive;

static KS_FN u64 fn_ScatterU32_len(rs::Scatter<u32>* self) {
  return rs::len(rs::cells(self));
}

static KS_FN u64 fn_ScatterU32_checked(rs::Scatter<u32>* self, u64 at, int site, int& fault) {
  if (!(at < fn_ScatterU32_len(self))) {
    fault = site + 0;
    return {};
  }
  return at;
}

static KS_FN void fn_ScatterU32_add(rs::Scatter<u32>* self, u64 at, u32 value, int site, int& fault) {
  u64 t = fn_ScatterU32_checked(self, at, site + 0, fault);
  if (fault) return;
  rs::atomic_add<unsigned int>(self, t, value);
}

static KS_FN void fn_tally(u8 byte, rs::Scatter<u32>* counts, int& fault) {
  fn_ScatterU32_add(counts, u64(byte), 1u, 1, fault);
  if (fault) return;
}

static KS_FN void fn_element(rs::Context env, unsigned char byte, rs::Cells counts) {
  auto _1 = rs::Scatter<u32>{rs::slice<u32>(counts.slot, env.is_dense), counts.table};
  int fault = 0;
  fn_tally(rs::bit_cast<u8>(byte), &_1, fault);
  env.panics->note(fault);
}

// accumulate: Looping, can fault: true, reads position: false, reads coordinates: false
using namespace rs::primitive;
struct RangeFromUsize { u64 start; };

static KS_FN bool fn_RangeFromUsize_fits(RangeFromUsize* self, u64 len) {
  RangeFromUsize* range = self;
  return true && range->start <= len;
}
struct TupleUsize { RangeFromUsize v0; u64 v1; };

static KS_FN rs::Slice<f32> fn_RangeFromUsize_of(RangeFromUsize self, rs::Slice<f32> slice) {
  TupleUsize t = TupleUsize{self, rs::len(slice)};
  RangeFromUsize range = t.v0;
  u64 len = t.v1;
  return rs::subslice(slice, range.start, len - range.start);
}

static KS_FN rs::Slice<f32> fn_RangeFromUsize_checked(RangeFromUsize self, rs::Slice<f32> slice, int site, int& fault) {
  if (!fn_RangeFromUsize_fits(&self, rs::len(slice))) {
    fault = site + 0;
    return {};
  }
  return fn_RangeFromUsize_of(self, slice);
}

static KS_FN rs::Slice<f32> fn_SliceF32_index(rs::Slice<f32> self, RangeFromUsize index, int site, int& fault) {
  rs::Slice<f32> t = fn_RangeFromUsize_checked(index, self, site + 0, fault);
  if (fault) return {};
  return t;
}
struct RangeUsize { u64 start; u64 end; };
struct IterF32 { rs::Slice<f32> v0; RangeUsize v1; };

static KS_FN IterF32 fn_SliceF32_iter(rs::Slice<f32> self) {
  return IterF32{self, RangeUsize{0ull, rs::len(self)}};
}

static KS_FN u64 fn_distance(u64 start, u64 end) {
  if (false && (u128(end - start) >> 64) != u128(u128(0x0ull) << 64 | 0x0ull)) {
    return 0xffffffffffffffffull;
  }
  return end - start;
}

static KS_FN u64 fn_RangeUsize_len(RangeUsize* self) {
  if (self->start < self->end) {
    return fn_distance(self->start, self->end);
  }
  return 0ull;
}

static KS_FN u64 fn_IterF32_turns(IterF32* self) {
  return fn_RangeUsize_len(&self->v1);
}

static KS_FN f32* fn_IterF32_at(IterF32* self, u64 k) {
  return rs::element(self->v0, self->v1.start + k);
}
struct Option { i32 tag; f32* some_0; };

static KS_FN Option fn_IterF32_turn(IterF32* self, u64 k) {
  return Option{1 /* Some */, fn_IterF32_at(self, k)};
}

static KS_FN void fn_accumulate(rs::Slice<f32> weights, u64 skip, f32* total, int& fault) {
  rs::Slice<f32> t = fn_SliceF32_index(weights, RangeFromUsize{skip}, 1, fault);
  if (fault) return;
  IterF32 items = fn_SliceF32_iter(t);
  u64 t2 = fn_IterF32_turns(&items);
  for (u64 turn = 0ull; turn < t2; ++turn) {
    Option t3 = fn_IterF32_turn(&items, turn);
    if (!(t3.tag == 1 /* Some */)) {
      break;
    }
    f32* weight = t3.some_0;
    *total = *total + *weight;
  }
}

static KS_FN void fn_element(rs::Context env, const ks::abi::RawSlot& weights, unsigned long long skip, float& total) {
  auto _2 = rs::bit_cast<f32>(total);
  int fault = 0;
  fn_accumulate(rs::slice<f32>(weights, env.is_dense), rs::bit_cast<u64>(skip), &_2, fault);
  total = rs::bit_cast<float>(_2);
  env.panics->note(fault);
}
