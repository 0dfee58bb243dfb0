// A stack of its own on which a function can be suspended.
#pragma once
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>

namespace emulator {

// `swapcontext` makes a system call, so it is used once, to get onto the stack.
class Fiber {
 public:
  // `body` never returns: it ends by resuming something else.
  Fiber(void (*body)(), size_t number) : body_(body) {
    stack_ = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ucontext_t own, creator;
    getcontext(&own);
    // Staggered, or the tops of all stacks would compete for the same lines of the cache.
    own.uc_stack = {stack_, 0, stack_bytes - number % 97 * 320};
    makecontext(&own, reinterpret_cast<void (*)()>(park), 2, this, &creator);
    swapcontext(&creator, &own);
  }

  Fiber(const Fiber&) = delete;
  ~Fiber() { munmap(stack_, stack_bytes); }

  // Makes the next `resume` start `body` afresh.
  void rewind() { next_ = &start_; }

  [[noreturn]] void resume() { _longjmp(*next_, 1); }

  // Calls `leave`, which resumes something else, and returns when this fiber is resumed.
  template <class Leave>
  void suspend(Leave leave) {
    next_ = &suspended_;
    if (!_setjmp(suspended_)) leave();
  }

 private:
  static constexpr size_t stack_bytes = 256 << 10;

  static void park(Fiber* self, ucontext_t* creator) {
    if (!_setjmp(self->start_)) setcontext(creator);
    self->body_();
  }

  void (*body_)();
  void* stack_;
  jmp_buf start_, suspended_, *next_ = &start_;
};

}  // namespace emulator
