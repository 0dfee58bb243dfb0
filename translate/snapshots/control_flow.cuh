// escape_time: Looping, can fault: false, reads position: false, reads coordinates: false
using namespace rs::primitive;
struct TupleF32F32 { f32 v0; f32 v1; };

static KS_FN u32 fn_escape_time(f32 re, f32 im) {
  TupleF32F32 t = TupleF32F32{0.0f, 0.0f};
  f32 x = t.v0;
  f32 y = t.v1;
  for (u32 step = 0u; step < 256u; ++step) {
    if (x * x + y * y > 4.0f) {
      return step;
    }
    TupleF32F32 t2 = TupleF32F32{x * x - y * y + re, 2.0f * x * y + im};
    f32 next = t2.v0;
    f32 next2 = t2.v1;
    x = next;
    y = next2;
  }
  return 256u;
}

static KS_FN void fn_element(rs::Context env, float re, float im, unsigned int& result) {
  const auto _result = fn_escape_time(rs::bit_cast<f32>(re), rs::bit_cast<f32>(im));
  result = rs::bit_cast<unsigned int>(_result);
}

// in_order: Looping, can fault: false, reads position: false, reads coordinates: false
using namespace rs::primitive;

static KS_FN u32 fn_next(u32* state) {
  *state = *state * 0x19660du + 0x3c6ef35fu;
  return *state;
}
struct TupleU32Bool { u32 v0; bool v1; };

static KS_FN TupleU32Bool fn_u32_overflowing_sub(u32 self, u32 other) {
  return TupleU32Bool{self - other, self < other};
}
struct OptionU32 { i32 tag; u32 some_0; };

static KS_FN OptionU32 fn_checked(TupleU32Bool argument) {
  u32 value = argument.v0;
  bool overflows = argument.v1;
  if (overflows) {
    return OptionU32{0 /* None */};
  }
  return OptionU32{1 /* Some */, value};
}

static KS_FN OptionU32 fn_u32_checked_sub(u32 self, u32 other) {
  return fn_checked(fn_u32_overflowing_sub(self, other));
}

static KS_FN u32 fn_OptionU32_unwrap_or(OptionU32 self, u32 other) {
  if (self.tag == 1 /* Some */) {
    u32 value = self.some_0;
    return value;
  }
  return other;
}

static KS_FN u32 fn_in_order(u32 seed) {
  u32 t;
  while (true) {
    {
      u32 t2 = seed;
      for (u32 turn = 0u; turn < t2; ++turn) {
        u32 t4 = seed;
        u32 t3 = fn_next(&seed);
        u32 t5 = t4 + t3;
        if (t5 == 0u || t5 == 1u) {
          goto continue_to;
        }
        {
          if (t5 >= 2u && t5 < 100u) {
            u32 n = t5;
            if (n % 2u == 0u) {
              t = n;
              goto break_to;
            }
          }
        }
      }
    }
    continue_to:;
  }
  break_to:;
  u32 found = t;
  return fn_OptionU32_unwrap_or(fn_u32_checked_sub(found, 4u), 0u);
}

static KS_FN void fn_element(rs::Context env, unsigned int seed, unsigned int& result) {
  const auto _result = fn_in_order(rs::bit_cast<u32>(seed));
  result = rs::bit_cast<unsigned int>(_result);
}
