#include "src/buffer/offload.h"
#include "src/base/hash.h"
#include "src/device/helper_kernel.h"
#include "src/verify/screen.h"

#include <string.h>

enum { GPUC_PROOFS = 3, GPUC_LEAST_CHUNK = 8192, GPUC_MOST_CHUNKS = 4096 };

static bool gpuc_can_offload(const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    if (gpuc_is_small(storage) || GPUC_HAS_GAPS(storage) || GPUC_IS_ON_HOST(storage) || span->layout.rank ||
        span->count < GPUC_PROOFS)
        return false;
    /* The driver, or the tool that watches it, is to see only the test's kernels. */
    const gpuc_session *session = storage->block->context->session;
    return !session->verbatim &&
           !(gpuc_tool_watching(&session->info) && session->offload == GPUC_OFFLOAD_AUTO) &&
           !(storage->block->kind == GPUC_BLOCK_ADOPTED && storage->block->address) &&
           gpuc_suits_helper_kernels(storage->block, (size_t)span->count * span->element.size);
}

static void *gpuc_whole_view(const gpuc_span *span)
{
    return gpuc_main_view(span->storage->block, span->storage->guard_bytes, span->storage->bytes);
}

static size_t gpuc_byte_of(const gpuc_span *span, int64_t index)
{
    return span->storage->guard_bytes + (size_t)(span->first + index) * span->element.size;
}

/* Chooses where to test the device's work: an element at random in each half, and the last one. */
static void gpuc_choose_proofs(const gpuc_running *test, const gpuc_span *span, int64_t *places)
{
    const uint64_t half = (uint64_t)(span->count - 1) / 2,
                   random = gpuc_mix(test->seed + span->storage->readbacks);
    places[0] = (int64_t)(random % half);
    places[1] = (int64_t)(half + gpuc_mix(random) % half);
    places[2] = span->count - 1;
}

/* Unlike other notes, this is also given in a recheck's run, where the device may have failed for the first
 * time. */
static void gpuc_note_disproof(const gpuc_running *test, const char *work)
{
    if (test->run.reason == GPUC_RUN_ADVERSE) return;
    gpuc_text note = gpuc_new_text("the device failed gpucheck's own check of %s, so the host did it", work);
    gpuc_emit_at(GPUC_EVENT_NOTE, test->place, note.data);
    gpuc_text_free(&note);
}

/* The device proves its screen by flagging near misses that are planted in the result. */
typedef struct {
    const gpuc_span *got, *want;
    gpuc_device_screen screen;
    gpuc_helper_kernel helper;
    uint64_t count, chunks;
    uint32_t chunk, nonce;
    int64_t places[GPUC_PROOFS];
    uint64_t words[2 * GPUC_PROOFS]; /* what `got` holds at those places, then `want` */
    uint64_t planted[GPUC_PROOFS];
} gpuc_device_screening;

static bool gpuc_choose_plants(gpuc_running *test, gpuc_device_screening *self)
{
    gpuc_staging *downloads[2 * GPUC_PROOFS];
    gpuc_choose_proofs(test, self->got, self->places);
    for (size_t i = 0; i < GPUC_COUNT_OF(downloads); i++) {
        const gpuc_span *span = i < GPUC_PROOFS ? self->got : self->want;
        downloads[i] =
            gpuc_queue_download(span->storage->block, gpuc_byte_of(span, self->places[i % GPUC_PROOFS]),
                                span->element.size, span->storage->poison);
    }
    bool chosen = gpuc_fetch_words(downloads, self->words, GPUC_COUNT_OF(downloads));
    for (size_t i = 0; chosen && i < GPUC_PROOFS; i++) {
        self->planted[i] = self->words[i];
        chosen = gpuc_plant_mismatch(&self->screen, &self->planted[i], self->words[GPUC_PROOFS + i]);
    }
    return chosen;
}

static void gpuc_store_proofs(const gpuc_span *span, const int64_t *places, const uint64_t *words)
{
    for (size_t i = 0; i < GPUC_PROOFS; i++)
        gpuc_store_word(span->storage->block, gpuc_byte_of(span, places[i]), span->element.size, words[i]);
}

/* Returns the tallies, or NULL. The planted elements are put back in any case. */
static gpuc_staging *gpuc_run_screen(gpuc_running *test, gpuc_device_screening *self)
{
    gpuc_helper_kernel *helper = &self->helper;
    gpuc_context *context = self->got->storage->block->context;
    if (!gpuc_choose_plants(test, self) ||
        !gpuc_start_helper_kernel(helper, context, "screen", gpuc_screen_source(), self->screen.options))
        return NULL;
    self->count = (uint64_t)self->got->count;
    self->chunk = (uint32_t)gpuc_power_of_two_above(
        (size_t)GPUC_MAX(self->count / GPUC_MOST_CHUNKS, (uint64_t)GPUC_LEAST_CHUNK));
    self->chunks = (self->count + self->chunk - 1) / self->chunk;
    self->nonce = (uint32_t)gpuc_mix(test->seed ^ test->session->transfer_number);
    const size_t bytes = (size_t)self->chunks * sizeof(gpuc_screen_tally);
    gpuc_block *tallies = gpuc_take_block(context, GPUC_BLOCK_ROOMY, bytes);
    if (!tallies) return NULL;

    GPUC_HELPER_MEMORY(helper, gpuc_whole_view(self->got));
    GPUC_HELPER_VALUE(helper, self->got->first);
    GPUC_HELPER_MEMORY(helper, gpuc_whole_view(self->want));
    GPUC_HELPER_VALUE(helper, self->want->first);
    GPUC_HELPER_VALUE(helper, self->count);
    GPUC_HELPER_VALUE(helper, self->chunk);
    GPUC_HELPER_VALUE(helper, self->screen.terms);
    GPUC_HELPER_VALUE(helper, self->nonce);
    GPUC_HELPER_MEMORY(helper, tallies->memory);
    gpuc_store_proofs(self->got, self->places, self->planted);
    const bool launched = gpuc_run_helper_kernel(helper, self->chunks);
    gpuc_store_proofs(self->got, self->places, self->words);
    gpuc_staging *download = launched ? gpuc_download(tallies, 0, bytes, 0) : NULL;
    gpuc_return_block(tallies);
    return download;
}

static void gpuc_add_run(gpuc_index_runs *runs, int64_t first, int64_t count)
{
    gpuc_index_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    const gpuc_index_run run = {first, count};
    if (last && last->first + last->count == first)
        last->count += count;
    else
        *GPUC_PUSH(gpuc_index_run, *runs) = run;
}

/* Adds the chunks that the device did not clear. False unless it counted every element, and flagged every
 * planted mismatch. */
static bool gpuc_read_tallies(const gpuc_device_screening *self, const gpuc_screen_tally *tallies,
                              gpuc_index_runs *open)
{
    size_t proof = 0;
    for (uint64_t first = 0; first < self->count; first += self->chunk, tallies++) {
        const uint64_t length = self->count - first < self->chunk ? self->count - first : self->chunk;
        uint32_t planted = 0, places = 0;
        for (; proof < GPUC_PROOFS && (uint64_t)self->places[proof] < first + length; proof++, planted++)
            places += (uint32_t)((uint64_t)self->places[proof] - first);
        if (tallies->seen - self->nonce != length || tallies->flagged < planted) return false;
        if (tallies->flagged > planted)
            gpuc_add_run(open, (int64_t)first, (int64_t)length);
        else if (tallies->places != places)
            return false;
    }
    return true;
}

gpuc_index_runs gpuc_screen_on_device(gpuc_running *test, gpuc_readback *readback)
{
    gpuc_index_runs open = GPUC_ZEROED;
    gpuc_device_screening self = GPUC_ZEROED;
    const gpuc_span *got = self.got = readback->span, *want = self.want = readback->want_span;
    const bool suits = gpuc_can_offload(got) && gpuc_can_offload(want) && got->storage != want->storage &&
                       got->storage->block->context == want->storage->block->context &&
                       gpuc_make_device_screen(&readback->desc, &self.screen);
    gpuc_staging *download = suits ? gpuc_run_screen(test, &self) : NULL;
    const gpuc_screen_tally *tallies = download ? (const gpuc_screen_tally *)(void *)download->data : NULL;
    if (tallies && gpuc_read_tallies(&self, tallies, &open)) {
        gpuc_add_screened_extremes(&readback->extremes, &readback->desc, &self.screen, tallies,
                                   (size_t)self.chunks);
    } else {
        if (tallies || self.helper.refused) gpuc_note_disproof(test, "a comparison");
        open.count = 0;
        gpuc_add_run(&open, 0, got->count);
    }
    gpuc_release_staging(download);
    return open;
}

static bool gpuc_run_draw(gpuc_running *test, const gpuc_span *span, const gpuc_uniform *uniform,
                          gpuc_helper_kernel *helper)
{
    enum { GPUC_DRAWING_GROUPS = 4096 };
    gpuc_storage *storage = span->storage;
    gpuc_draw_terms terms;
    const char *options = gpuc_can_offload(span) ? gpuc_uniform_terms(uniform, &terms) : NULL;
    if (!options ||
        !gpuc_start_helper_kernel(helper, storage->block->context, "draw", gpuc_draw_source(), options) ||
        !gpuc_prepare(test, storage))
        return false;
    GPUC_HELPER_MEMORY(helper, gpuc_whole_view(span));
    GPUC_HELPER_VALUE(helper, span->first);
    GPUC_HELPER_VALUE(helper, span->count);
    GPUC_HELPER_VALUE(helper, terms);
    return gpuc_run_helper_kernel(helper, GPUC_DRAWING_GROUPS);
}

/* Whether samples of the span are what the host would have drawn. */
static bool gpuc_check_draw(const gpuc_running *test, const gpuc_span *span, const gpuc_uniform *uniform)
{
    const gpuc_storage *storage = span->storage;
    enum { GPUC_SAMPLE_BYTES = 512 };
    int64_t places[GPUC_PROOFS];
    gpuc_choose_proofs(test, span, places);
    bool same = true;
    for (size_t i = 0; same && i < GPUC_PROOFS; i++) {
        unsigned char drawn[GPUC_SAMPLE_BYTES];
        const int64_t count = GPUC_MIN((int64_t)(sizeof drawn / span->element.size), places[i] + 1),
                      first = places[i] + 1 - count;
        gpuc_staging *sample = gpuc_download(storage->block, gpuc_byte_of(span, first),
                                             (size_t)count * span->element.size, storage->poison);
        gpuc_uniform_fill(uniform, first, (size_t)count, drawn);
        same = sample && memcmp(sample->data, drawn, sample->bytes) == 0;
        gpuc_release_staging(sample);
    }
    return same;
}

bool gpuc_draw_on_device(gpuc_running *test, const gpuc_span *span, const gpuc_uniform *uniform)
{
    gpuc_helper_kernel helper = GPUC_ZEROED;
    const bool ran = gpuc_run_draw(test, span, uniform, &helper);
    if (ran && gpuc_check_draw(test, span, uniform)) return true;
    if ((ran || helper.refused) && test->session->status == GPUC_OK)
        gpuc_note_disproof(test, "a random fill");
    return false;
}
