// Text files compiled into the library; see hc_embed() in cmake/Layers.cmake.
#pragma once

/// Tables of these end with a NULL name.
typedef struct {
    const char *name, *text;
} hc_embedded_file;

/// The text of the file `name` in `table`, or NULL.
const char *hc_embedded_text(const hc_embedded_file *table, const char *name);

/// src/base/kernel_*.h: arithmetic that the library and every kernel compile alike.
extern const hc_embedded_file hc_kernel_headers[];
