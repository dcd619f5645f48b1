#include "lang/stack.h"

#include <pthread.h>
#include <stdint.h>

// For what may be called from the deepest level, such as opening an array.
enum { SPARE_BYTES = 64 << 10 };

typedef struct {
    bool is_asked;
    void *lowest; ///< NULL if the system does not tell
    size_t bytes;
} stack;

static stack stack_of_thread(void)
{
    stack own = {.is_asked = true};
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes)) return own;
    pthread_attr_getstack(&attributes, &own.lowest, &own.bytes);
    pthread_attr_destroy(&attributes);
    return own;
}

void hc_check_stack(hc_arena *arena, hc_place place)
{
    static _Thread_local stack own;
    if (!own.is_asked) own = stack_of_thread();
    // Unsigned, so that a coroutine's stack passes wherever it lies.
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)own.lowest;
    if (left < SPARE_BYTES)
        hc_raise_at(arena, place,
                    "this thread's stack of %zu KiB is too small to compile this; give it 8 MiB, "
                    "or nest less deeply",
                    own.bytes >> 10);
}
