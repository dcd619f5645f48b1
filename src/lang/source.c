// Finding and reading model files, and pointing into them.
#include "lang/source.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char extension[] = ".halo";

// Reading

static hc_source *new_source(hc_arena *arena, const char *path, const char *bytes, size_t size)
{
    if (size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2)))
        hc_raise(arena, HC_INVALID, "%s: the file is UTF-16; save it as UTF-8", path);
    if (memchr(bytes, 0, size))
        hc_raise(arena, HC_INVALID, "%s: the file holds NUL bytes; a model is UTF-8 text", path);
    if (size > HC_MAX_SOURCE_BYTES)
        hc_raise(arena, HC_INVALID, "%s: a model file may be at most 1 MiB long", path);

    char *text = HC_NEW(arena, char, size + 1), *end = text;
    for (size_t at = size >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3) ? 3 : 0; at < size; at++) {
        if (bytes[at] != '\r')
            *end++ = bytes[at];
        else if (at + 1 == size || bytes[at + 1] != '\n')
            *end++ = '\n';
    }
    hc_source *source = HC_NEW(arena, hc_source, 1);
    source->identity = source->path = hc_arena_format(arena, "%s", path);
    source->text = text;
    return source;
}

// A file's identity, or NULL if there is none at `path`.
static const char *identify_file(hc_arena *arena, const char *path, bool *is_folder)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && errno == EACCES)
        hc_raise(arena, HC_INVALID, "cannot read %s: %s", path, strerror(errno));
    *is_folder = exists && S_ISDIR(status.st_mode);
    if (!exists || *is_folder) return NULL;
    return hc_arena_format(arena, "%llu:%llu", (unsigned long long)status.st_dev,
                           (unsigned long long)status.st_ino);
}

static const hc_source *read_file(hc_arena *arena, const char *path, const char *identity)
{
    enum { ROOM = HC_MAX_SOURCE_BYTES + 1 }; // a pipe has no size to ask for
    char *bytes = HC_NEW(arena, char, ROOM);
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(bytes, 1, ROOM, file) : 0;
    const int problem = !file || ferror(file) ? errno : 0;
    if (file) fclose(file);
    if (problem) hc_raise(arena, HC_INVALID, "cannot read %s: %s", path, strerror(problem));

    hc_source *source = new_source(arena, path, bytes, size);
    const char *slash = strrchr(path, '/');
    source->folder = slash ? hc_arena_format(arena, "%.*s", (int)(slash - path), path) : ".";
    source->identity = identity;
    return source;
}

static const hc_source *open_bundled(hc_arena *arena, const char *folder, const char *name)
{
    const char *path = hc_arena_format(arena, "%s%s%s", folder, name, extension);
    const char *text = strchr(name, '/') ? NULL : hc_embedded_text(hc_bundled_files, path);
    return text ? new_source(arena, path, text, strlen(text)) : NULL;
}

static void offer_bundled(hc_arena *arena, hc_suggestion *suggestion, const char *folder)
{
    for (const hc_embedded_file *file = hc_bundled_files; file->name; file++) {
        if (strncmp(file->name, folder, strlen(folder)) != 0) continue;
        const char *name = file->name + strlen(folder);
        const int length = (int)(strlen(name) - strlen(extension));
        if (!strchr(name, '/'))
            hc_suggestion_offer(suggestion, hc_arena_format(arena, "%.*s", length, name));
    }
}

const hc_source *hc_source_open_model(hc_arena *arena, const char *name)
{
    bool is_folder;
    const char *identity = identify_file(arena, name, &is_folder);
    if (identity) return read_file(arena, name, identity);
    const hc_source *bundled = open_bundled(arena, "", name);
    if (bundled) return bundled;
    if (is_folder) hc_raise(arena, HC_INVALID, "%s is a folder, not a model file", name);

    const char *suffix = strstr(name, extension);
    hc_suggestion suggestion = {
        .wanted = suffix ? hc_arena_format(arena, "%.*s", (int)(suffix - name), name) : name};
    offer_bundled(arena, &suggestion, "");
    const char *extended = hc_arena_format(arena, "%s%s", name, extension);
    if (identify_file(arena, extended, &is_folder)) suggestion.best = extended;
    hc_raise(arena, HC_INVALID, "there is no file or bundled model named '%s'%s", name,
             hc_suggestion_text(arena, &suggestion));
}

const hc_source *hc_source_from_text(hc_arena *arena, const char *name, const char *text)
{
    hc_source *source = new_source(arena, name, text, strlen(text));
    source->identity = "";
    return source;
}

const hc_source *hc_source_open_library(hc_arena *arena, hc_place place, const char *name)
{
    const hc_source *user = place.source;
    bool is_itself = false; // then it means the bundled library of the same name
    if (user->folder) {
        bool is_folder;
        const char *path = hc_arena_format(arena, "%s/%s%s", user->folder, name, extension);
        const char *identity = identify_file(arena, path, &is_folder);
        is_itself = identity && !strcmp(identity, user->identity);
        if (identity && !is_itself) return read_file(arena, path, identity);
    }
    const hc_source *bundled = open_bundled(arena, "lib/", name);
    if (bundled) return bundled;
    if (is_itself) hc_raise_at(arena, place, "a file cannot use itself");

    hc_suggestion suggestion = {.wanted = name};
    offer_bundled(arena, &suggestion, "lib/");
    hc_raise_at(arena, place, "there is no %s%s %sin the bundled library%s", name, extension,
                user->folder ? "beside this file or " : "", hc_suggestion_text(arena, &suggestion));
}

// Pointing

int hc_decode_utf8(const char *text, unsigned *code)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80) return 1;
    if (*code < 0xC0 || *code >= 0xF8) return 0;
    const int length = *code < 0xE0 ? 2 : *code < 0xF0 ? 3 : 4;
    *code &= 0x7FU >> length;
    for (int at = 1; at < length; at++) {
        if ((bytes[at] & 0xC0) != 0x80) return 0;
        *code = *code << 6 | (bytes[at] & 0x3F);
    }
    const bool is_surrogate = *code >= 0xD800 && *code < 0xE000;
    return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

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
        unsigned code;
        const int length = hc_decode_utf8(line, &code);
        const bool is_control = (code < ' ' && code != '\t') || (code >= 0x7F && code < 0xA0);
        end = length && !is_control ? mempcpy(end, line, length) : mempcpy(end, "?", 1);
        line = next_character(line);
    }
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

    const char *target = place.source->text + place.offset, *line = target;
    while (line > place.source->text && line[-1] != '\n') line--;
    int column = 0;
    for (const char *at = line; at < target; at = next_character(at)) column++;
    hc_raise(arena, HC_INVALID, "%s:%d:%d: %s\n%s", place.source->path, hc_place_line(place),
             column + 1, message, excerpt(arena, line, column));
}

// Suggesting

static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, case aside.
static int edit_distance(const char *a, int rows, const char *b, int columns)
{
    int cost[HC_MAX_NAME_LENGTH + 1][HC_MAX_NAME_LENGTH + 1];
    for (int r = 0; r <= rows; r++)
        for (int c = 0; c <= columns; c++) {
            cost[r][c] = r + c;
            if (!r || !c) continue;
            int best = cost[r - 1][c - 1] + (lower(a[r - 1]) != lower(b[c - 1]));
            if (cost[r - 1][c] < best) best = cost[r - 1][c] + 1;
            if (cost[r][c - 1] < best) best = cost[r][c - 1] + 1;
            const bool swapped = r > 1 && c > 1 && a[r - 1] == b[c - 2] && a[r - 2] == b[c - 1];
            if (swapped && cost[r - 2][c - 2] < best) best = cost[r - 2][c - 2] + 1;
            cost[r][c] = best;
        }
    return cost[rows][columns];
}

void hc_suggestion_offer(hc_suggestion *suggestion, const char *candidate)
{
    const size_t wanted = strlen(suggestion->wanted), offered = strlen(candidate);
    if (wanted > HC_MAX_NAME_LENGTH || offered > HC_MAX_NAME_LENGTH) return;
    const int distance = edit_distance(suggestion->wanted, (int)wanted, candidate, (int)offered);
    if (distance > (int)(wanted + 1) / 3) return;
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

const char *hc_suggestion_text(hc_arena *arena, const hc_suggestion *suggestion)
{
    return suggestion->best ? hc_arena_format(arena, "; did you mean '%s'?", suggestion->best) : "";
}
