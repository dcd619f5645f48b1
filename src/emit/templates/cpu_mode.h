// A CPU's floating-point mode.
#include "base/kernel_math.h"

// Subnormals are flushed in f32 arithmetic, as on a GPU, and kept in f64.
HC_INLINE void flush_subnormals(int flush)
{
#if defined(__x86_64__)
    const unsigned mode = flush ? 0x9fc0 : 0x1f80;
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((hc_u64)flush << 24) : "memory");
#else
#error "Halocline cannot set this processor's floating-point mode"
#endif
}
