#include "starving/allocations.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CALLER __builtin_return_address(0)

enum { MOST_ALIVE = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation_doom *doom;
static int64_t made, alive_count, countdown;
static struct {
    uintptr_t disguised; ///< inverted, or LeakSanitizer would take it for a reference
    void *caller;
} alive[MOST_ALIVE];

int64_t allocations_made(void) { return made; }
int64_t allocations_alive(void) { return alive_count; }

void print_allocations_alive(void)
{
    for (int64_t k = 0; k < alive_count; k++)
        backtrace_symbols_fd(&alive[k].caller, 1, STDERR_FILENO);
}

void fail_allocations_if(allocation_doom *is_doomed) { doom = is_doomed; }

static bool has_counted_down(const void *caller, const hc_arena *arena)
{
    (void)caller;
    return !arena && countdown-- == 0;
}

void fail_allocation_after(int64_t count)
{
    countdown = count;
    doom = has_counted_down;
}

bool has_allocation_failed(void)
{
    doom = NULL;
    return countdown < 0;
}

static bool must_fail(const void *caller, const hc_arena *arena)
{
    pthread_mutex_lock(&lock);
    const bool fails = doom && doom(caller, arena);
    pthread_mutex_unlock(&lock);
    if (fails) errno = ENOMEM;
    return fails;
}

static void forget(uintptr_t address)
{
    pthread_mutex_lock(&lock);
    int64_t k = address ? alive_count : 0;
    while (k && alive[k - 1].disguised != ~address) k--;
    if (k) alive[k - 1] = alive[--alive_count];
    pthread_mutex_unlock(&lock);
}

static void *remember(void *memory, void *caller)
{
    if (!memory) return NULL;
    pthread_mutex_lock(&lock);
    if (alive_count == MOST_ALIVE) abort();
    alive[alive_count].disguised = ~(uintptr_t)memory;
    alive[alive_count++].caller = caller;
    made++;
    pthread_mutex_unlock(&lock);
    return memory;
}

#define WRAP_HEAP(name, old, parameters, arguments)       \
    void *__real_##name parameters;                       \
    void *__wrap_##name parameters                        \
    {                                                     \
        if (must_fail(CALLER, NULL)) return NULL;         \
        forget((uintptr_t)(old));                         \
        return remember(__real_##name arguments, CALLER); \
    }
WRAP_HEAP(malloc, 0, (size_t bytes), (bytes))
WRAP_HEAP(calloc, 0, (size_t count, size_t bytes), (count, bytes))
WRAP_HEAP(aligned_alloc, 0, (size_t unit, size_t bytes), (unit, bytes))
WRAP_HEAP(realloc, old, (void *old, size_t bytes), (old, bytes))
WRAP_HEAP(reallocarray, old, (void *old, size_t count, size_t bytes), (old, count, bytes))
WRAP_HEAP(strdup, 0, (const char *text), (text))
WRAP_HEAP(strndup, 0, (const char *text, size_t most), (text, most))

int __real_posix_memalign(void **memory, size_t unit, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t unit, size_t bytes)
{
    const int error = must_fail(CALLER, NULL) ? ENOMEM : __real_posix_memalign(memory, unit, bytes);
    if (!error) remember(*memory, CALLER);
    return error;
}

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = must_fail(CALLER, NULL) ? -1 : vasprintf(text, format, args);
    va_end(args);
    if (length >= 0) remember(*text, CALLER);
    return length;
}

void __real_free(void *memory);
void __wrap_free(void *memory)
{
    forget((uintptr_t)memory);
    __real_free(memory);
}

// An arena seldom goes to the heap, but any request may be the one that makes it.
#define WRAP_ARENA(name, parameters, arguments)                                    \
    void *__real_##name parameters;                                                \
    void *__wrap_##name parameters                                                 \
    {                                                                              \
        if (must_fail(CALLER, arena)) hc_raise(arena, HC_FAILED, "out of memory"); \
        return __real_##name arguments;                                            \
    }
WRAP_ARENA(hc_arena_alloc, (hc_arena * arena, size_t count, size_t size), (arena, count, size))
WRAP_ARENA(hc_arena_grow, (hc_arena * arena, void *items, int count, int *capacity, size_t size),
           (arena, items, count, capacity, size))
