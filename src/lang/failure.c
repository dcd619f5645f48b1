// Messages that point at a line: raised, as a status, and with the call that led there.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lang/model.h"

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

// The part of `line` around `column`, and below it a caret. Tabs are repeated to keep them aligned.
static const char *excerpt(hc_arena *arena, const char *line, int column)
{
    enum { WIDTH = 110, BEFORE = 70 };
    char shown[4 * WIDTH + 1] = "", indent[WIDTH + 1] = "", *end = shown;
    const int skipped = column >= WIDTH ? column - BEFORE : 0;
    for (int count = 0; count < skipped; count++) line = next_character(line);
    for (int count = 0; count < WIDTH && *line && *line != '\n'; count++) {
        if (skipped + count < column) indent[count] = *line == '\t' ? '\t' : ' ';
        const char *next = next_character(line);
        end = mempcpy(end, line, next - line);
        line = next;
    }
    hc_make_printable(shown);
    return hc_arena_format(arena, "  %s%s%s\n  %s%s^", skipped ? "..." : "", shown,
                           *line && *line != '\n' ? "..." : "", skipped ? "   " : "", indent);
}

void hc_raise_at(hc_arena *arena, hc_place place, const char *format, ...)
{
    char message[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    const char *target = hc_text_at(place), *line = target;
    while (line > place.source->text && line[-1] != '\n') line--;
    int column = 0;
    for (const char *at = line; at < target; at = next_character(at)) column++;
    hc_raise(arena, HC_INVALID, "%s:%d:%d: %s\n%s", place.source->path, hc_place_line(place),
             column + 1, message, excerpt(arena, line, column));
}

const char *hc_suggestion_text(hc_arena *arena, const hc_suggestion *suggestion)
{
    return suggestion->best ? hc_arena_format(arena, "; did you mean '%s'?", suggestion->best) : "";
}

static hc_status describe(hc_arena *scratch, hc_error *err, hc_place place, const char *message)
{
    HC_CATCH(scratch, err);
    hc_raise_at(scratch, place, "%s", message);
}

hc_status hc_fail_at(hc_error *err, hc_status status, hc_place place, const char *format, ...)
{
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    hc_arena scratch = {0};
    describe(&scratch, err, place, message);
    hc_arena_free(&scratch);
    return err->status = status;
}

void hc_mention_caller(hc_error *err, hc_place caller)
{
    if (!caller.source) return;
    hc_error note;
    hc_fail_at(&note, err->status, caller, "called from here");
    const size_t used = strlen(err->message), room = sizeof err->message - used;
    if (strlen(note.message) + 1 >= room) return;
    err->message[used] = '\n';
    memcpy(err->message + used + 1, note.message, strlen(note.message) + 1);
}

void hc_refuse(const hc_graph *graph, hc_place place, const char *format, ...)
{
    hc_error err;
    va_list args;
    va_start(args, format);
    vsnprintf(err.message, sizeof err.message, format, args);
    va_end(args);

    hc_fail_at(&err, HC_INVALID, place, "%s", err.message);
    if (place.source != graph->caller.source) hc_mention_caller(&err, graph->caller);
    hc_raise(graph->arena, HC_INVALID, "%s", err.message);
}
