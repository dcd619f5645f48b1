#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/sanitizer.h"

// The gap after each allocation lets AddressSanitizer see a step past its end.
enum { CHUNK_BYTES = 1 << 16, GAP_BYTES = HC_SANITIZED ? 16 : 0 };

// Far above any real model: a hostile one is refused before the system runs out of memory.
static const size_t limit = (size_t)1 << 30;

struct hc_arena_chunk {
    struct hc_arena_chunk *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

void hc_escape(hc_arena *arena)
{
    hc_arena_end_trial(arena);
    longjmp(arena->escape, 1);
}

void hc_raise(hc_arena *arena, hc_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    hc_error_set_list(arena->err, status, format, args);
    va_end(args);
    hc_escape(arena);
}

void *hc_arena_alloc(hc_arena *arena, size_t count, size_t size)
{
    if (arena->is_unlimited && count > PTRDIFF_MAX / size)
        hc_raise(arena, HC_FAILED, "out of memory");
    if (!arena->is_unlimited &&
        (arena->allocated > limit || count > (limit - arena->allocated) / size))
        hc_raise(arena, HC_INVALID, "the model is too large: compiling it needs over 1 GiB");
    const size_t align = alignof(max_align_t);
    const size_t bytes = (count * size + GAP_BYTES + align - 1) / align * align;
    struct hc_arena_chunk *chunk = arena->chunks[arena->in_trial];
    if (!chunk || chunk->size - chunk->used < bytes) {
        const size_t room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        if (!(chunk = calloc(1, sizeof *chunk + room))) hc_raise(arena, HC_FAILED, "out of memory");
        chunk->size = room;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, room);
        chunk->next = arena->chunks[arena->in_trial];
        arena->chunks[arena->in_trial] = chunk;
    }
    char *memory = chunk->bytes + chunk->used;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
    arena->allocated += bytes;
    chunk->used += bytes;
    return memory;
}

void *hc_arena_grow(hc_arena *arena, void *items, int count, int *capacity, size_t size)
{
    if (items && count < *capacity) return items;
    void *larger = hc_arena_alloc(arena, count ? 2 * (size_t)count : 4, size);
    if (items) memcpy(larger, items, count * size);
    *capacity = count ? 2 * count : 4;
    return larger;
}

char *hc_arena_format(hc_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t size = hc_print_into(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = HC_NEW(arena, char, size);
    va_start(args, format);
    hc_print_into(text, size, format, args);
    va_end(args);
    return text;
}

static void free_chunks(hc_arena *arena, struct hc_arena_chunk **chunks)
{
    while (*chunks) {
        struct hc_arena_chunk *next = (*chunks)->next;
        arena->allocated -= (*chunks)->used;
        free(*chunks);
        *chunks = next;
    }
}

void hc_arena_end_trial(hc_arena *arena)
{
    free_chunks(arena, &arena->chunks[true]);
    arena->in_trial = false;
}

void hc_arena_free(hc_arena *arena)
{
    hc_arena_end_trial(arena);
    free_chunks(arena, &arena->chunks[false]);
}
