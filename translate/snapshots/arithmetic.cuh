// saxpy: Cheap, can fault: false, reads position: false, reads coordinates: false
using namespace rs::primitive;

static KS_FN f32 fn_saxpy(f32 a, f32 x, f32 y) {
  return a * x + y;
}

static KS_FN void fn_element(rs::Context env, float a, float x, float y, float& result) {
  const auto _result = fn_saxpy(rs::bit_cast<f32>(a), rs::bit_cast<f32>(x), rs::bit_cast<f32>(y));
  result = rs::bit_cast<float>(_result);
}

// softsign: Light, can fault: false, reads position: false, reads coordinates: false
using namespace rs::primitive;

static KS_FN f32 fn_softsign(f32 x) {
  return x / (1.0f + rs::abs(x));
}

static KS_FN void fn_element(rs::Context env, float x, float& result) {
  const auto _result = fn_softsign(rs::bit_cast<f32>(x));
  result = rs::bit_cast<float>(_result);
}

// softsign: Light, can fault: false, reads position: false, reads coordinates: false
using namespace rs::primitive;
struct F16_ { u16 v0; };

static KS_FN f32 fn_f16_to_f32(F16_ self) {
  return rs::widen_f16(self.v0);
}

static KS_FN F16_ fn_f16_from_f32(f32 value) {
  return F16_{rs::narrow_f16(value)};
}

static KS_FN F16_ fn_f16_abs(F16_ self) {
  return fn_f16_from_f32(rs::abs(fn_f16_to_f32(self)));
}

static KS_FN F16_ fn_f16_add(F16_ self, F16_ other) {
  return fn_f16_from_f32(fn_f16_to_f32(self) + fn_f16_to_f32(other));
}

static KS_FN F16_ fn_f16_div(F16_ self, F16_ other) {
  return fn_f16_from_f32(fn_f16_to_f32(self) / fn_f16_to_f32(other));
}

static KS_FN F16_ fn_softsign(F16_ x) {
  return fn_f16_div(x, fn_f16_add(F16_{u16(15360)}, fn_f16_abs(x)));
}

static KS_FN void fn_element(rs::Context env, float16 x, float16& result) {
  const auto _result = fn_softsign(rs::bit_cast<F16_>(x));
  result = rs::bit_cast<float16>(_result);
}

// wraps: Light, can fault: true, reads position: false, reads coordinates: false
using namespace rs::primitive;
struct TupleU8I32U32 { u8 v0; i32 v1; u32 v2; };

static KS_FN TupleU8I32U32 fn_wraps(u8 small, i32 signed_, u32 n, f32 float_, int& fault) {
  i32 new_ = rs::sub(rs::add(rs::mul(signed_, 3), signed_ >> 2), signed_ / 7);
  if (rs::unlikely(signed_ == 0)) { fault = 1; return {}; }
  if (rs::unlikely(new_ == i32(0x80000000ull) && signed_ == -1)) { fault = 2; return {}; }
  return TupleU8I32U32{rs::add(u8(200), u8(~small)), new_ % signed_, rs::shl(1u, n) ^ rs::saturate<u32>(float_)};
}

static KS_FN void fn_element(rs::Context env, unsigned char small, int signed_, unsigned int n, float float_, unsigned char& result0, int& result1, unsigned int& result2) {
  int fault = 0;
  const auto _result = fn_wraps(rs::bit_cast<u8>(small), rs::bit_cast<i32>(signed_), rs::bit_cast<u32>(n), rs::bit_cast<f32>(float_), fault);
  result0 = rs::bit_cast<unsigned char>(_result.v0);
  result1 = rs::bit_cast<int>(_result.v1);
  result2 = rs::bit_cast<unsigned int>(_result.v2);
  env.panics->note(fault);
}
