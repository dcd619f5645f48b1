// Compiled kernels as plain bytes, and the hashes that name them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// The holder frees `bytes`.
typedef struct {
    char *bytes;
    size_t size;
} hc_binary;

typedef struct {
    uint64_t low, high;
} hc_hash;

/// The hash of `size` bytes that follow whatever `before` stands for.
hc_hash hc_hash_bytes(hc_hash before, const void *bytes, size_t size);
hc_hash hc_hash_text(hc_hash before, const char *text);

static inline bool hc_hash_equal(hc_hash a, hc_hash b)
{
    return a.low == b.low && a.high == b.high;
}

/// Reads the whole of a regular file, and puts a zero after its last byte.
bool hc_binary_read(int file, hc_binary *binary);
