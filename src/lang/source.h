// Model files, places in them, and errors that point there.
#pragma once

#include "base/arena.h"
#include "base/embedded.h"
#include "base/suggestion.h"

/// The files of models/, named as "NAME.halo" and "lib/NAME.halo".
extern const hc_embedded_file hc_bundled_files[];

/// The meshes that bundled models name.
extern const hc_embedded_file hc_bundled_meshes[];

enum { HC_MAX_SOURCE_BYTES = 1 << 20, HC_MAX_NAME_LENGTH = 64, HC_MAX_TEXT_BYTES = 4096 };

typedef struct {
    const char *path;   ///< as shown in messages
    const char *folder; ///< where the files it uses are sought first; NULL if it is not from a file
    const char *text;   ///< without a byte-order mark, and with "\n" for every kind of line break
    const char *identity; ///< equal for two sources exactly when they are the same file
} hc_source;

typedef struct {
    const hc_source *source;
    int offset; ///< in bytes
} hc_place;

/// The source's text from `place` on.
static inline const char *hc_text_at(hc_place place) { return place.source->text + place.offset; }

/// The last part of a path, without its extension.
const char *hc_model_name(hc_arena *arena, const char *path);

/// The model in the file `name`, or else the bundled one so named. Raises if there is neither.
const hc_source *hc_source_open_model(hc_arena *arena, const char *name);

/// A model given as text.
const hc_source *hc_source_from_text(hc_arena *arena, const char *name, const char *text);

/// The file that `use name` at `place` asks for: beside that file, or in the bundled library.
const hc_source *hc_source_open_library(hc_arena *arena, hc_place place, const char *name);

/// Raises HC_INVALID with "file:line:column: message", the line, and a caret under the place.
_Noreturn void hc_raise_at(hc_arena *arena, hc_place place, const char *format, ...)
    HC_PRINTF(3, 4);

/// The line that `place` is on, from 1.
int hc_place_line(hc_place place);
