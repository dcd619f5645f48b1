#include "io/probe_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/box.h"
#include "io/errand.h"

enum { BATCH_BYTES = 1 << 22, GROWTH = 4 };

// Track after track, each with room for a full batch.
typedef struct {
    char *bytes;
    int64_t first, count; // rows of the file
} batch;

struct hc_probe_stream {
    hc_probe_outlook outlook;
    hc_path open, closed;
    hc_probe_layout layout, copy; // of the open file, and of one that is to replace it
    bool skips_sync;
    int64_t batch_rows;
    batch filling, leaving;
    hc_errand errand; // writes the batch that is leaving
    int64_t offsets[];
};

static int64_t rows_so_far(const hc_probe_stream *stream)
{
    return stream->filling.first + stream->filling.count;
}

static hc_status write_batch(void *data, hc_error *err)
{
    const hc_probe_stream *stream = data;
    const hc_probe_set *set = &stream->outlook.set;
    const batch *rows = &stream->leaving;
    const char *next = rows->bytes;
    for (int track = 0; track <= set->count; track++) {
        const int64_t bytes = hc_track_bytes(set, track);
        HC_TRY(hc_draft_write(&stream->open, stream->closed.text, next,
                              (size_t)(rows->count * bytes),
                              stream->layout.offsets[track] + rows->first * bytes, err));
        next += stream->batch_rows * bytes;
    }
    return HC_OK;
}

// The batch that has left lends its memory.
static hc_status copy_track(hc_probe_stream *stream, int source, int track, int64_t rows,
                            const hc_path *draft, hc_error *err)
{
    const int64_t bytes = rows * hc_track_bytes(&stream->outlook.set, track);
    const int64_t room = stream->batch_rows * hc_probe_row_bytes(&stream->outlook.set);
    for (int64_t done = 0; done < bytes;) {
        const ssize_t count =
            pread(source, stream->leaving.bytes, (size_t)hc_lesser(room, bytes - done),
                  stream->layout.offsets[track] + done);
        if (count <= 0) return hc_write_outcome(stream->closed.text, count ? errno : EIO, err);
        HC_TRY(hc_draft_write(draft, stream->closed.text, stream->leaving.bytes, (size_t)count,
                              stream->copy.offsets[track] + done, err));
        done += count;
    }
    return HC_OK;
}

static hc_status copy_rows(hc_probe_stream *stream, const hc_path *from, const hc_path *draft,
                           hc_error *err)
{
    const int source = open(from->text, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return hc_fail(err, HC_FAILED, "cannot read %s: %s", from->text, strerror(errno));
    hc_status status = HC_OK;
    for (int track = 0; !status && track <= stream->outlook.set.count; track++)
        status = copy_track(stream, source, track, stream->filling.first, draft, err);
    close(source);
    return status;
}

// Leaves the rows that have been written in a file `to` of `rows` rows, and no file `from`. There
// is one that holds them at every moment.
static hc_status move(hc_probe_stream *stream, const hc_path *from, const hc_path *to, int64_t rows,
                      hc_error *err)
{
    if (from && rows == stream->layout.rows) {
        if (!stream->skips_sync) HC_TRY(hc_file_sync(from->text, err));
        return hc_file_rename(from->text, to->text, err);
    }
    stream->copy.first_step = stream->layout.first_step;
    stream->copy.rows = rows;
    hc_path draft;
    HC_TRY(hc_probe_file_create(stream->closed.text, &stream->outlook.set, &stream->copy, &draft,
                                err));
    if (from && copy_rows(stream, from, &draft, err)) {
        unlink(draft.text);
        return err->status;
    }
    HC_TRY(from && !stream->skips_sync ? hc_draft_publish(&draft, to->text, err)
                                       : hc_file_rename(draft.text, to->text, err));
    if (from && from != to) unlink(from->text);
    const hc_probe_layout old = stream->layout;
    stream->layout = stream->copy;
    stream->copy = old;
    return HC_OK;
}

static int64_t rows_to_provide(const hc_probe_stream *stream)
{
    const int64_t first = stream->layout.first_step, rows = rows_so_far(stream);
    const int64_t plenty = hc_greater(GROWTH * rows, stream->batch_rows);
    const int64_t wanted = hc_greater(plenty, stream->outlook.least - first);
    return hc_greater(hc_lesser(wanted, stream->outlook.most - first), rows);
}

static hc_status send_batch(hc_probe_stream *stream, hc_error *err)
{
    HC_TRY(hc_errand_await(&stream->errand, err));
    if (!stream->filling.count) return HC_OK;
    if (rows_so_far(stream) > stream->layout.rows)
        HC_TRY(move(stream, &stream->open, &stream->open, rows_to_provide(stream), err));
    const batch empty = {stream->leaving.bytes, rows_so_far(stream)};
    stream->leaving = stream->filling;
    stream->filling = empty;
    hc_errand_start(&stream->errand, write_batch, stream);
    return HC_OK;
}

hc_status hc_probe_stream_add(hc_probe_stream *stream, const hc_probe_rows *rows, hc_error *err)
{
    const hc_probe_set *set = &stream->outlook.set;
    batch *filling = &stream->filling;
    for (int64_t done = 0; done < rows->count;) {
        if (filling->count == stream->batch_rows) HC_TRY(send_batch(stream, err));
        const int64_t count = hc_lesser(rows->count - done, stream->batch_rows - filling->count);
        char *next = filling->bytes;
        for (int track = 0; track <= set->count; track++) {
            const int64_t bytes = hc_track_bytes(set, track);
            const char *values = (const char *)(track ? rows->values[track - 1] : rows->times);
            memcpy(next + filling->count * bytes, values + done * bytes, (size_t)(count * bytes));
            next += stream->batch_rows * bytes;
        }
        filling->count += count;
        done += count;
    }
    return HC_OK;
}

hc_status hc_probe_stream_flush(hc_probe_stream *stream, const char **path, hc_error *err)
{
    *path = stream->open.text;
    HC_TRY(send_batch(stream, err));
    return hc_errand_await(&stream->errand, err);
}

int64_t hc_probe_stream_first_step(const hc_probe_stream *stream)
{
    return stream->layout.first_step;
}

static hc_status destroy(hc_probe_stream *stream, hc_status status)
{
    free(stream->filling.bytes);
    free(stream->leaving.bytes);
    free(stream);
    return status;
}

static hc_status prepare(hc_probe_stream *stream, const hc_probe_outlook *outlook, hc_error *err)
{
    const int64_t row_bytes = hc_probe_row_bytes(&outlook->set);
    stream->outlook = *outlook;
    stream->layout = (hc_probe_layout){outlook->step, 0, stream->offsets};
    stream->copy.offsets = stream->offsets + outlook->set.count + 1;
    stream->batch_rows = hc_greater(BATCH_BYTES / row_bytes, 1);
    stream->filling.bytes = malloc((size_t)(stream->batch_rows * row_bytes));
    stream->leaving.bytes = malloc((size_t)(stream->batch_rows * row_bytes));
    if (!stream->filling.bytes || !stream->leaving.bytes) return hc_fail_memory(err);
    HC_TRY(hc_path_join(outlook->folder, HC_OPEN_PROBES_NAME, &stream->open, err));
    return hc_path_join(outlook->folder, HC_PROBES_NAME, &stream->closed, err);
}

static bool takes_up(hc_probe_stream *stream, const hc_path *earlier)
{
    if (!hc_probe_file_inspect(earlier->text, &stream->outlook.set, &stream->layout)) return false;
    stream->filling.first = stream->outlook.step - stream->layout.first_step;
    return stream->filling.first >= 0 && stream->filling.first <= stream->layout.rows;
}

hc_status hc_probe_stream_open(const hc_probe_outlook *outlook, hc_probe_stream **opened,
                               hc_error *err)
{
    *opened = NULL;
    const size_t tracks = (size_t)outlook->set.count + 1;
    hc_probe_stream *stream = calloc(1, sizeof *stream + 2 * tracks * sizeof *stream->offsets);
    if (!stream) return hc_fail_memory(err);
    if (prepare(stream, outlook, err)) return destroy(stream, err->status);

    const hc_path *earlier = !access(stream->open.text, F_OK)     ? &stream->open
                             : !access(stream->closed.text, F_OK) ? &stream->closed
                                                                  : NULL;
    if (earlier && !takes_up(stream, earlier)) return destroy(stream, HC_OK);
    if (move(stream, earlier, &stream->open, rows_to_provide(stream), err))
        return destroy(stream, err->status);
    *opened = stream;
    return HC_OK;
}

hc_status hc_probe_stream_close(hc_probe_stream *stream, bool syncs, hc_error *err)
{
    stream->skips_sync = !syncs;
    const char *path;
    hc_status status = hc_probe_stream_flush(stream, &path, err);
    if (!status) status = move(stream, &stream->open, &stream->closed, rows_so_far(stream), err);
    return destroy(stream, status);
}
