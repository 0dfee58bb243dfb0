// graded: Light, can fault: false, reads position: false, reads coordinates: false
using namespace rs::primitive;
struct Colour { f32 red; f32 green; };
KS_TABLE rs::Array<f32, 4> const Table = rs::Array<f32, 4>{{0.0f, 1.0f, 4.0f, 9.0f}};
struct Closure { Colour colour; f32 gain; };

static KS_FN Colour fn_Colour_mul(Colour self, f32 gain) {
  return Colour{self.red * gain, self.green};
}

static KS_FN Colour fn_graded_closure(Closure* env, f32 by) {
  Colour& colour = env->colour;
  f32& gain = env->gain;
  return fn_Colour_mul(colour, gain * by);
}

static KS_FN Colour fn_graded(Colour colour, u8 level) {
  u64 t = u64(level) % 4ull;
  f32 gain = rs::table(Table).at[t];
  Closure scale = Closure{colour, gain};
  return fn_graded_closure(&scale, 0.5f);
}

static KS_FN void fn_element(rs::Context env, Colour colour, unsigned char level, Colour& result) {
  const auto _result = fn_graded(rs::bit_cast<Colour>(colour), rs::bit_cast<u8>(level));
  result = rs::bit_cast<Colour>(_result);
}
