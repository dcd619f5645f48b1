// Messages that point at a line: as a status, raised, and with the call that led there. They
// allocate nothing, so that running out of memory cannot hide the cause.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/c_locale.h"
#include "lang/model.h"

enum { EXCERPT_WIDTH = 110, CHARACTERS_BEFORE = 70, MESSAGE_BYTES = 1024 };

/// The part of a line around a column, and below it a caret.
typedef struct {
    char text[5 * EXCERPT_WIDTH + 32];
} excerpt;

int hc_place_line(hc_place place)
{
    int line = 1;
    for (int at = 0; at < place.offset; at++) line += place.source->text[at] == '\n';
    return line;
}

static const char *next_character(const char *text)
{
    unsigned code;
    const int length = hc_decode_utf8(text, &code);
    return text + (length ? length : 1);
}

// Tabs are repeated to keep the caret aligned.
static excerpt excerpt_of(const char *line, int column)
{
    char shown[4 * EXCERPT_WIDTH + 1] = "", indent[EXCERPT_WIDTH + 1] = "", *end = shown;
    const int skipped = column >= EXCERPT_WIDTH ? column - CHARACTERS_BEFORE : 0;
    for (int count = 0; count < skipped; count++) line = next_character(line);
    for (int count = 0; count < EXCERPT_WIDTH && *line && *line != '\n'; count++) {
        if (skipped + count < column) indent[count] = *line == '\t' ? '\t' : ' ';
        const char *next = next_character(line);
        end = mempcpy(end, line, next - line);
        line = next;
    }
    hc_make_printable(shown);
    excerpt both;
    snprintf(both.text, sizeof both.text, "  %s%s%s\n  %s%s^", skipped ? "..." : "", shown,
             *line && *line != '\n' ? "..." : "", skipped ? "   " : "", indent);
    return both;
}

static HC_PRINTF(4, 0) void describe(hc_error *err, hc_status status, hc_place place,
                                     const char *format, va_list args)
{
    char message[MESSAGE_BYTES];
    hc_print_into(message, sizeof message, format, args);
    const char *target = hc_text_at(place), *line = target;
    while (line > place.source->text && line[-1] != '\n') line--;
    int column = 0;
    for (const char *at = line; at < target; at = next_character(at)) column++;
    hc_error_set(err, status, "%s:%d:%d: %s\n%s", place.source->path, hc_place_line(place),
                 column + 1, message, excerpt_of(line, column).text);
}

hc_status hc_fail_at(hc_error *err, hc_status status, hc_place place, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe(err, status, place, format, args);
    va_end(args);
    return status;
}

void hc_raise_at(hc_arena *arena, hc_place place, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe(arena->err, HC_INVALID, place, format, args);
    va_end(args);
    hc_escape(arena);
}

void hc_mention_caller(hc_error *err, hc_place caller)
{
    if (!caller.source) return;
    hc_error note;
    hc_fail_at(&note, err->status, caller, "called from here");
    if (strlen(err->message) + 1 + strlen(note.message) < sizeof err->message)
        hc_error_set(err, err->status, "%s\n%s", err->message, note.message);
}

void hc_refuse(const hc_graph *graph, hc_place place, const char *format, ...)
{
    hc_error *err = graph->arena->err;
    va_list args;
    va_start(args, format);
    describe(err, HC_INVALID, place, format, args);
    va_end(args);
    if (place.source != graph->caller.source) hc_mention_caller(err, graph->caller);
    hc_escape(graph->arena);
}
