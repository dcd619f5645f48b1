#include "run/sweep_record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/archive.h"
#include "io/checksum.h"
#include "io/reading.h"
#include "sim/contents.h"

#define OPENING "--sweep "

static hc_text spell_options(const hc_sweep *sweep, const hc_options *options)
{
    hc_text text = {0};
    hc_text_add(&text, OPENING "%s=...", sweep->name);
    for (int axis = 0; axis < 3 && options->size[axis]; axis++)
        hc_text_add(&text, "%s%" PRId64, axis ? "x" : " --size ", options->size[axis]);
    if (options->mesh) hc_text_add(&text, " --mesh %s", options->mesh);
    if (options->precision) hc_text_add(&text, " --precision f%d", 8 * (int)options->precision);
    for (int k = 0; k < options->setting_count; k++)
        hc_text_add(&text, " --set %s=%s", options->settings[k].name, options->settings[k].value);
    for (int k = 0; k < options->load_count; k++) {
        const hc_load *load = &options->loads[k];
        hc_text_add(&text, " --load %s=%s%s%s", load->field, load->path, load->dataset ? ":" : "",
                    load->dataset ? load->dataset : "");
    }
    hc_text_add(&text, "\n");
    return text;
}

static uint64_t checksum_of(const char *text) { return hc_checksum_bytes(text, strlen(text), 0); }

static uint64_t checksum_of_sources(const hc_checkpoint *checkpoint)
{
    uint64_t sum = checksum_of(hc_values_text(&checkpoint->facts, "model"));
    for (int k = 0; k < checkpoint->libraries.count; k++)
        sum += checksum_of(checkpoint->libraries.items[k].text);
    for (int k = 0; k < checkpoint->inputs.count; k++)
        sum += checksum_of(checkpoint->inputs.items[k].name);
    return sum;
}

hc_status hc_sweep_record_make(const hc_sweep *sweep, const hc_options *options, hc_sim *sim,
                               char **record, hc_error *err)
{
    *record = NULL;
    hc_arena arena = {0};
    hc_checkpoint checkpoint;
    const hc_status status = hc_sim_checkpoint(sim, true, &arena, &checkpoint, err);
    const uint64_t sum = status ? 0 : checksum_of_sources(&checkpoint);
    hc_arena_free(&arena);
    HC_TRY(status);
    hc_text text = spell_options(sweep, options);
    hc_text_add(&text, "# model and inputs: %016" PRIx64 "\n", sum);
    return hc_comm_agree(hc_sim_get_comm(sim), hc_text_finish(&text, record, err), err);
}

static hc_status compare(const char *then, const char *now, const char *folder, hc_error *err)
{
    if (!strcmp(then, now)) return HC_OK;
    // It may be a link to any file, which is then not for us to quote.
    if (strncmp(then, OPENING, strlen(OPENING)) != 0)
        return hc_fail(err, HC_INVALID, "%s/" HC_SWEEP_OPTIONS_NAME " is damaged", folder);
    const size_t length = strcspn(then, "\n");
    if (strncmp(then, now, length + 1) != 0)
        return hc_fail(err, HC_INVALID,
                       "the sweep in %s can go on only with the options that it had: %.*s", folder,
                       (int)length, then);
    return hc_fail(err, HC_INVALID,
                   "the sweep in %s cannot go on, as the model or a file that it reads has changed",
                   folder);
}

hc_status hc_sweep_record_check(const char *record, const char *folder, hc_error *err)
{
    hc_path path;
    HC_TRY(hc_path_join(folder, HC_SWEEP_OPTIONS_NAME, &path, err));
    FILE *file;
    HC_TRY(hc_open_regular(path.text, &file, &(int64_t){0}, err));
    // Enough to tell a longer one from ours, and to quote it.
    const size_t room = strlen(record) + sizeof err->message;
    char *then = calloc(room + 1, 1);
    hc_status status = then ? HC_OK : hc_fail_memory(err);
    // A kill may have left it empty.
    if (then && fread(then, 1, room, file)) status = compare(then, record, folder, err);
    if (ferror(file)) status = hc_read_failure(path.text, errno, err);
    fclose(file);
    free(then);
    return status;
}

hc_status hc_sweep_record_write(const char *record, const char *folder, hc_error *err)
{
    hc_path path, draft;
    HC_TRY(hc_path_join(folder, HC_SWEEP_OPTIONS_NAME, &path, err));
    HC_TRY(hc_draft_create(path.text, record, strlen(record), 0, &draft, err));
    return hc_file_rename(draft.text, path.text, err);
}
