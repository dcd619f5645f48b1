// Memory that is freed all at once, with one way out on failure.
//
// The model compiler allocates nothing else, so an error deep in its recursion can jump straight
// back to the entry point, which begins with HC_CATCH.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/// Starts zeroed.
typedef struct {
    struct hc_arena_chunk *chunks[2]; ///< those that last, and those of a trial
    bool in_trial;
    bool is_unlimited; ///< its size follows the caller's data, not the text of a model
    size_t allocated;
    hc_error *err;
    jmp_buf escape;
} hc_arena;

/// Makes the calling function return the status of any later hc_raise() on `arena`.
/// Those it calls must not catch on the same arena.
#define HC_CATCH(arena, error)                               \
    do {                                                     \
        (arena)->err = (error);                              \
        if (setjmp((arena)->escape)) return (error)->status; \
    } while (0)

_Noreturn void hc_raise(hc_arena *arena, hc_status status, const char *format, ...) HC_PRINTF(3, 4);

/// Raises the failure that `arena->err` already holds.
_Noreturn void hc_escape(hc_arena *arena);

/// Zeroed memory. Raises when there is none.
void *hc_arena_alloc(hc_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define HC_NEW(arena, type, count) ((type *)hc_arena_alloc(arena, count, sizeof(type)))

char *hc_arena_format(hc_arena *arena, const char *format, ...) HC_PRINTF(2, 3);

/// What is allocated while `in_trial` is set lasts only until this call, which clears it.
/// Raising ends a trial too.
void hc_arena_end_trial(hc_arena *arena);

void hc_arena_free(hc_arena *arena);

/// A growing array in an arena. Starts zeroed; pushing moves the items.
#define HC_LIST(type)        \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }

/// Just past the last item. An empty list may have no address, and C forbids even NULL + 0.
#define HC_END(list) ((list).count ? (list).items + (list).count : (list).items)

/// The value must not itself push to the same list.
#define HC_PUSH(arena, list, ...)                                                                  \
    ((list).items =                                                                                \
         hc_arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)

void *hc_arena_grow(hc_arena *arena, void *items, int count, int *capacity, size_t size)
    __attribute__((returns_nonnull));
