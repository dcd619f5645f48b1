// Finding and reading model files.
#include "lang/source.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char extension[] = ".halo";

static hc_source *new_source(hc_arena *arena, const char *path, const char *bytes, size_t size)
{
    if (size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2)))
        hc_raise(arena, HC_INVALID, "%s: the file is UTF-16; save it as UTF-8", path);
    if (memchr(bytes, 0, size))
        hc_raise(arena, HC_INVALID, "%s: the file holds NUL bytes; a model is UTF-8 text", path);
    if (size >= 5 && !memcmp(bytes, "{\\rtf", 5))
        hc_raise(arena, HC_INVALID, "%s: the file is rich text; save it as plain text", path);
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

const char *hc_model_name(hc_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
               *dot = strrchr(name, '.');
    return hc_arena_format(arena, "%.*s",
                           (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
}

static const char *folder_of(hc_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? hc_arena_format(arena, "%.*s", (int)(slash - path), path) : ".";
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
    source->folder = folder_of(arena, path);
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

// Files are compared by what precedes ".halo", so one that an editor saved as NAME.halo.txt is
// found. The best is offered with its whole name, after `prefix`.
static void offer_files(hc_arena *arena, hc_suggestion *suggestion, const char *folder,
                        const char *prefix)
{
    DIR *listing = opendir(folder);
    if (!listing) return;
    char stem[NAME_MAX + 1], best[NAME_MAX + 1] = "";
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *suffix = strstr(entry->d_name, extension);
        if (!suffix) continue;
        snprintf(stem, sizeof stem, "%.*s", (int)(suffix - entry->d_name), entry->d_name);
        if (hc_suggestion_offer(suggestion, stem)) snprintf(best, sizeof best, "%s", entry->d_name);
    }
    closedir(listing);
    if (*best) suggestion->best = hc_arena_format(arena, "%s%s", prefix, best);
}

static _Noreturn void refuse_model(hc_arena *arena, const char *name)
{
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    const char *prefix = hc_arena_format(arena, "%.*s", (int)(file - name), name);
    hc_suggestion suggestion = {.wanted = hc_model_name(arena, name)};
    offer_files(arena, &suggestion, folder_of(arena, name), prefix);
    offer_bundled(arena, &suggestion, "");
    hc_raise(arena, HC_INVALID, "there is no file or bundled model named '%s'%s", name,
             hc_did_you_mean(&suggestion).text);
}

const hc_source *hc_source_open_model(hc_arena *arena, const char *name)
{
    bool is_folder;
    const char *identity = identify_file(arena, name, &is_folder);
    if (identity) return read_file(arena, name, identity);
    const hc_source *bundled = open_bundled(arena, "", name);
    if (bundled) return bundled;
    if (is_folder) hc_raise(arena, HC_INVALID, "%s is a folder, not a model file", name);
    refuse_model(arena, name);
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
    if (user->folder) offer_files(arena, &suggestion, user->folder, "");
    offer_bundled(arena, &suggestion, "lib/");
    hc_raise_at(arena, place, "there is no %s%s %sin the bundled library%s", name, extension,
                user->folder ? "beside this file or " : "", hc_did_you_mean(&suggestion).text);
}
