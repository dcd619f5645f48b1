// Model files, places in them, and errors that point there.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *path;   ///< as shown in messages
    const char *folder; ///< where the files it uses are sought first; NULL if it is not from a file
    const char *text;
} hc_source;

typedef struct {
    const hc_source *source;
    int offset; ///< in bytes
} hc_place;

/// The model in the file `name`, or else the bundled one so named. Raises if there is neither.
const hc_source *hc_source_open_model(hc_arena *arena, const char *name);

/// A model given as text.
const hc_source *hc_source_from_text(hc_arena *arena, const char *name, const char *text);

/// The file that `use name` at `place` asks for: beside that file, or in the bundled library.
const hc_source *hc_source_open_library(hc_arena *arena, hc_place place, const char *name);

/// Raises HC_INVALID with "file:line:column: message", the line, and a caret under the place.
_Noreturn void hc_raise_at(hc_arena *arena, hc_place place, const char *format, ...)
    HC_PRINTF(3, 4);

/// Finds the known name nearest to a misspelt one. Set `wanted`, and leave the rest zero.
typedef struct {
    const char *wanted, *best;
    int distance;
} hc_suggestion;

void hc_suggestion_offer(hc_suggestion *suggestion, const char *candidate);

/// "; did you mean 'name'?", or "" if nothing came near.
const char *hc_suggestion_text(hc_arena *arena, const hc_suggestion *suggestion);
