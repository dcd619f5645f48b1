// Whether a run is the one that a checkpoint came from, and if not, how it differs.
#include <string.h>
#include <sys/stat.h>

#include "io/checksum.h"
#include "io/disk.h"
#include "sim/past.h"

enum { MOST_SHOWN = 120 };

// The texts may come from anyone, and go to a terminal.
static const char *shown_line(hc_arena *arena, const char *line)
{
    if (!*line) return "(the end of the file)";
    char *shown = hc_arena_format(arena, "%.*s",
                                  (int)hc_lesser((int64_t)strcspn(line, "\n"), MOST_SHOWN), line);
    for (char *c = shown; *c; c++)
        if ((unsigned char)*c < ' ') *c = ' ';
    return shown;
}

static hc_status check_text(hc_arena *arena, const char *what, const char *then, const char *now,
                            const char *dataset, hc_error *err)
{
    size_t start = 0, same = 0;
    int line = 1;
    for (; then[same] && then[same] == now[same]; same++) {
        line += then[same] == '\n';
        start = then[same] == '\n' ? same + 1 : start;
    }
    if (then[same] == now[same]) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s has changed, first at line %d\n  was: %s\n  now: %s\n"
                   "--set can change a parameter, and the snapshot has the old text in "
                   "/" HC_CHECKPOINT_GROUP "/%s",
                   what, line, shown_line(arena, then + start), shown_line(arena, now + start),
                   dataset);
}

hc_status hc_check_same_model(hc_arena *arena, const hc_checkpoint *then, const hc_options *options,
                              const hc_source **source, hc_error *err)
{
    *source = hc_model_source(arena, options);
    HC_TRY(check_text(arena, hc_arena_format(arena, "the model %s", (*source)->path),
                      hc_values_text(&then->facts, "model"), (*source)->text, "model", err));
    const hc_syntax syntax = hc_parse(arena, *source);
    hc_values libraries = {0};
    hc_list_libraries(arena, &syntax.library, &libraries);
    for (int k = 0; k < libraries.count; k++) {
        const char *name = libraries.items[k].name;
        HC_TRY(check_text(arena, hc_arena_format(arena, "the library '%s'", name),
                          hc_values_text(&then->libraries, name), libraries.items[k].text,
                          hc_arena_format(arena, "libraries/%s", name), err));
    }
    return HC_OK;
}

bool hc_lists_input(const hc_values *inputs, const char *path)
{
    for (int k = 0; k < inputs->count; k++)
        if (inputs->items[k].text && !strcmp(inputs->items[k].text, path)) return true;
    return false;
}

// A file may have moved, and a new setting may name another; but none may have changed in place.
static hc_status check_input(const hc_checkpoint *then, const hc_named_value *input,
                             bool has_new_settings, hc_error *err)
{
    const char *path = input->text, *known_as = hc_values_text(&then->inputs, input->name);
    if (!strcmp(known_as, path)) return HC_OK;
    if (!hc_lists_input(&then->inputs, path) && (*known_as || has_new_settings)) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s has other contents than the file that the run read; put that one back, or "
                   "give the new one another name and choose it with --set",
                   path);
}

hc_status hc_check_same_problem(const hc_checkpoint *then, const hc_checkpoint *now,
                                bool has_new_settings, bool awaits_sets, hc_error *err)
{
    static const char *const fixed[] = {"mesh", "size", "grid", "precision"};
    for (size_t k = 0; k < sizeof fixed / sizeof *fixed; k++) {
        if (awaits_sets && !strcmp(fixed[k], "grid")) continue;
        const char *was = hc_values_text(&then->facts, fixed[k]);
        const char *is = hc_values_text(&now->facts, fixed[k]);
        if (strcmp(was, is) != 0)
            return hc_fail(err, HC_INVALID, "the %s has changed\n  was: %s\n  now: %s", fixed[k],
                           was, is);
    }
    for (int k = 0; k < now->inputs.count; k++)
        HC_TRY(check_input(then, &now->inputs.items[k], has_new_settings, err));
    return HC_OK;
}

static bool is_unknown_file(const hc_checkpoint *then, const char *path)
{
    struct stat about;
    if (stat(path, &about) || S_ISDIR(about.st_mode)) return false;
    uint64_t sum;
    hc_error ignored;
    return !S_ISREG(about.st_mode) || hc_checksum_file(path, 0, 1, &sum, &ignored) ||
           !hc_values_find(&then->inputs, hc_input_name(sum).text);
}

hc_status hc_check_same_file(const hc_checkpoint *then, const hc_source *model, const char *option,
                             const char *value, hc_error *err)
{
    // It may be sought here or beside the model, and a dataset may follow any colon.
    for (size_t length = 1; length <= strlen(value) && length < PATH_MAX; length++) {
        if (value[length] && value[length] != ':') continue;
        hc_path here = {""}, beside;
        memcpy(here.text, value, length);
        if (is_unknown_file(then, here.text) ||
            (model->folder && !hc_path_join(model->folder, here.text, &beside, err) &&
             is_unknown_file(then, beside.text)))
            return hc_fail(err, HC_INVALID,
                           "the run had %s%s, but the file %s is not one that it read, or has "
                           "changed; put the old one back, or give that option again",
                           option, value, here.text);
    }
    return HC_OK;
}
