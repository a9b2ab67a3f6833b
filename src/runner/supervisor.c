#include "src/runner/supervisor.h"
#include "src/os/signals.h"
#include "src/runner/conclude.h"
#include "src/runner/history.h"
#include "src/runner/worker_slot.h"

#include <stdlib.h>

enum {
    GPUC_MOST_FALSE_STARTS = 2,
    GPUC_TURN_NANOSECONDS = 100000000,
    GPUC_USUAL_WORKERS = 8 /* on one GPU, unless --jobs asks for more: each holds a context's memory */
};

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_scouts *scouts;
    gpuc_lane *lanes; /* one for each device, then the host's */
    size_t lane_count;
    GPUC_LIST(gpuc_seat) seats;
    size_t jobs;
} gpuc_supervisor;

typedef struct {
    size_t seats, starting, running;
    int64_t running_time;
} gpuc_head_count;

/* Of one lane, or of all. */
static gpuc_head_count gpuc_count_heads(const gpuc_supervisor *self, const gpuc_lane *lane)
{
    gpuc_head_count count = {0, 0, 0, 0};
    for (size_t i = 0; i < self->seats.count; i++) {
        const gpuc_seat *seat = &self->seats.items[i];
        if (lane && seat->lane != lane) continue;
        count.seats++;
        count.starting += seat->state == GPUC_SEAT_STARTING || seat->state == GPUC_SEAT_CHECKING;
        count.running += seat->state == GPUC_SEAT_RUNNING;
        if (seat->state == GPUC_SEAT_RUNNING) count.running_time += gpuc_link_clock() - seat->link->since;
    }
    return count;
}

static void gpuc_fill_lanes(gpuc_supervisor *self)
{
    gpuc_run *run = self->run;
    for (size_t i = 0; i < run->results.count; i++) {
        const gpuc_test_result *result = &run->results.items[i];
        if (result->finished) continue;
        gpuc_lane *lane =
            &self->lanes[result->device ? (size_t)(result->device - run->devices.items) : run->devices.count];
        const gpuc_lane_job job = {(uint32_t)i, self->options->isolate ? (uint32_t)GPUC_FRESH_PROCESS : 0};
        lane->device = result->device;
        if (job.conditions)
            gpuc_lane_defer(lane, job);
        else
            *GPUC_PUSH(gpuc_lane_job, lane->jobs) = job;
    }
    for (size_t i = 0; i < self->lane_count; i++) {
        gpuc_stretch all = {0, self->lanes[i].jobs.count};
        self->lanes[i].waiting += all.end;
        gpuc_lane_release(&self->lanes[i], &all);
    }
}

/* They go before the suites that are not begun, since later results wait for them. */
static void gpuc_queue_recordings(gpuc_supervisor *self)
{
    gpuc_lane_job job;
    for (const gpuc_test_result *result; (result = gpuc_next_to_record(&job.conditions)) != NULL;) {
        gpuc_lane *lane = &self->lanes[result->device - self->run->devices.items];
        gpuc_stretch stretch = {lane->jobs.count, lane->jobs.count + 1};
        job.job = (uint32_t)(result - self->run->results.items);
        if (self->options->isolate) {
            job.conditions |= GPUC_FRESH_PROCESS;
            gpuc_lane_defer(lane, job);
            continue;
        }
        *GPUC_PUSH(gpuc_lane_job, lane->jobs) = job;
        gpuc_lane_release(lane, &stretch);
        lane->waiting++;
    }
}

/* No device waits for another: its worker mostly sleeps. */
static size_t gpuc_usual_jobs(const gpuc_supervisor *self)
{
    const size_t processors = gpuc_os_processors();
    size_t lanes = 0;
    for (size_t i = 0; i < self->lane_count; i++)
        lanes += self->lanes[i].waiting > 0;
    return GPUC_MAX(lanes, processors);
}

static void gpuc_dismiss_spare_scouts(gpuc_supervisor *self)
{
    for (size_t driver = 0; driver < self->scouts->count; driver++) {
        gpuc_scout *scout = &self->scouts->items[driver];
        bool needed = false;
        for (size_t i = 0; i < self->lane_count; i++)
            if (self->lanes[i].device && self->lanes[i].device->driver == driver) needed = true;
        if (needed || !scout->link) continue;
        gpuc_link_kill(scout->link);
        scout->link = NULL;
    }
}

static void gpuc_add_seat(gpuc_supervisor *self, gpuc_lane *lane, bool is_helper)
{
    gpuc_scout *scout = lane->device ? &self->scouts->items[lane->device->driver] : NULL;
    gpuc_link *link = scout ? scout->link : NULL;
    gpuc_seat seat = GPUC_ZEROED;
    seat.options = self->options;
    seat.run = self->run;
    seat.lane = lane;
    seat.is_helper = is_helper;
    seat.alone_since = gpuc_link_clock();
    if (link) {
        seat.head_start = scout->cost;
        scout->link = NULL;
    }
    gpuc_seat_open(&seat, link ? link : gpuc_link_start());
    *GPUC_PUSH(gpuc_seat, self->seats) = seat;
}

/* Takes the back half of the longest claim that another worker has not been sent. */
static gpuc_stretch gpuc_share_claim(gpuc_supervisor *self, const gpuc_lane *lane)
{
    gpuc_stretch taken = {0, 0}, *longest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < self->seats.count; i++) {
        gpuc_seat *seat = &self->seats.items[i];
        const size_t unsent = seat->claim.end - seat->claim.next - seat->sent;
        if (seat->lane != lane || unsent <= most) continue;
        most = unsent;
        longest = &seat->claim;
    }
    if (!longest) return taken;
    taken.end = longest->end;
    taken.next = longest->end -= (most + 1) / 2;
    return taken;
}

/* The lane whose tests want the device alone and may now have it. One card may be behind several ids, so they
 * run after all the others, one at a time. */
static gpuc_lane *gpuc_lane_to_run_alone(gpuc_supervisor *self)
{
    gpuc_lane *found = NULL;
    for (size_t i = self->lane_count; i-- > 0;) {
        if (self->lanes[i].waiting) return NULL;
        if (self->lanes[i].alone.next < self->lanes[i].alone.jobs.count) found = &self->lanes[i];
    }
    return found;
}

static bool gpuc_stays_to_run_alone(gpuc_supervisor *self, const gpuc_seat *seat)
{
    const gpuc_lane *lane = seat->lane;
    if (!lane->alone.jobs.items || lane != gpuc_lane_to_run_alone(self) ||
        gpuc_count_heads(self, lane).seats > 1)
        return false;
    return !seat->is_used || !(lane->alone.jobs.items[lane->alone.next].conditions & GPUC_FRESH_PROCESS);
}

static void gpuc_employ_seat(gpuc_supervisor *self, gpuc_seat *seat)
{
    gpuc_lane *lane = seat->lane;
    if (seat->claim.next == seat->claim.end) seat->claim = gpuc_lane_claim(lane, self->run, seat->batch_size);
    if (seat->claim.next == seat->claim.end && !seat->is_used && lane->fresh.next < lane->fresh.jobs.count) {
        lane->waiting--;
        gpuc_seat_run_extra(seat, lane->fresh.jobs.items[lane->fresh.next++]);
        return;
    }
    if (seat->claim.next == seat->claim.end) seat->claim = gpuc_share_claim(self, lane);
    if (seat->claim.next < seat->claim.end) {
        gpuc_seat_run_claim(seat);
    } else if (!gpuc_stays_to_run_alone(self, seat)) {
        gpuc_seat_dismiss(seat);
    } else if (self->seats.count == 1) {
        gpuc_seat_run_extra(seat, lane->alone.jobs.items[lane->alone.next++]);
    }
}

static void gpuc_employ_seats(gpuc_supervisor *self)
{
    for (size_t i = 0; i < self->seats.count; i++) {
        gpuc_seat *seat = &self->seats.items[i];
        if (seat->state == GPUC_SEAT_IDLE) gpuc_employ_seat(self, seat);
        /* The run does not wait for help that came too late. */
        if (seat->state == GPUC_SEAT_STARTING && seat->is_helper && !seat->lane->waiting &&
            !gpuc_count_heads(self, seat->lane).running)
            gpuc_seat_evict(seat);
    }
}

static void gpuc_hire_workers(gpuc_supervisor *self)
{
    for (size_t i = 0; i < self->lane_count && self->seats.count < self->jobs; i++)
        if (self->lanes[i].waiting && !gpuc_count_heads(self, &self->lanes[i]).seats)
            gpuc_add_seat(self, &self->lanes[i], false);
    /* One start at a time for each GPU: NVIDIA's driver makes them queue anyway. On processors they double.
     */
    for (size_t i = 0; i < self->lane_count && self->seats.count < self->jobs; i++) {
        gpuc_lane *lane = &self->lanes[i];
        const gpuc_head_count heads = gpuc_count_heads(self, lane);
        const bool on_processors = !lane->device || lane->device->info.kind == GPUC_DEVICE_CPU;
        if (!heads.seats || heads.starting >= (on_processors ? heads.seats - heads.starting : 1) ||
            lane->false_starts)
            continue;
        if (!on_processors && !self->options->jobs && heads.seats >= GPUC_USUAL_WORKERS) continue;
        if (gpuc_lane_wants_help(lane, heads.seats, heads.running_time)) gpuc_add_seat(self, lane, true);
    }
    gpuc_lane *alone = self->seats.count ? NULL : gpuc_lane_to_run_alone(self);
    if (alone) gpuc_add_seat(self, alone, false);
}

/* One GPU may be behind several ids, even of different backends. */
static bool gpuc_may_hold_gpu(const gpuc_seat *seat)
{
    return seat->state != GPUC_SEAT_QUEUED && seat->lane->device &&
           seat->lane->device->info.kind != GPUC_DEVICE_CPU;
}

/* A queued worker asks again once no other may hold its GPU. It pauses first, in case another program does.
 */
static void gpuc_give_turns(gpuc_supervisor *self)
{
    size_t holders = 0;
    for (size_t i = 0; i < self->seats.count; i++)
        holders += gpuc_may_hold_gpu(&self->seats.items[i]);
    for (size_t i = 0; i < self->seats.count; i++) {
        gpuc_seat *seat = &self->seats.items[i];
        const bool is_queued = seat->state == GPUC_SEAT_QUEUED;
        if (is_queued ? holders > 0 : holders > 1 && gpuc_may_hold_gpu(seat)) {
            seat->had_rival = true;
            seat->alone_since = gpuc_link_clock();
        } else if (is_queued && gpuc_link_clock() - seat->link->since > GPUC_TURN_NANOSECONDS) {
            gpuc_seat_open(seat, seat->link);
            holders++;
        }
    }
}

/* A worker never got as far as a test. */
static void gpuc_note_false_start(gpuc_supervisor *self, gpuc_lane *lane, const char *trouble)
{
    if (++lane->false_starts < GPUC_MOST_FALSE_STARTS || gpuc_count_heads(self, lane).seats) {
        gpuc_run_error(self->run, "a worker on %s could not start work\n%s",
                       lane->device ? lane->device->info.id : "host", trouble);
        return;
    }
    gpuc_text reason = GPUC_ZEROED;
    /* Each remaining test carries a copy. */
    gpuc_text_printf(&reason, "not run: %s: %.1000s",
                     lane->device ? "the device was retired" : "no worker starts", trouble);
    gpuc_lane_retire(lane, self->run, reason.data);
    gpuc_text_free(&reason);
}

static void gpuc_hear_seats(gpuc_supervisor *self)
{
    for (size_t i = self->seats.count; i-- > 0;) {
        gpuc_seat_hear(&self->seats.items[i]);
        if (self->seats.items[i].state != GPUC_SEAT_EMPTY) continue;
        gpuc_seat gone = self->seats.items[i];
        self->seats.items[i] = self->seats.items[--self->seats.count];
        if (gone.trouble.size) gpuc_note_false_start(self, gone.lane, gone.trouble.data);
        gpuc_text_free(&gone.trouble);
    }
}

void gpuc_supervise(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts)
{
    gpuc_supervisor self = {options, run, scouts, NULL, run->devices.count + 1, {NULL, 0, 0}, 0};
    self.lanes = GPUC_NEW(gpuc_lane, self.lane_count);
    gpuc_fill_lanes(&self);
    self.jobs = options->jobs ? options->jobs : gpuc_usual_jobs(&self);
    /* One worker gains nothing by another order, and a shuffle must be repeatable. */
    const bool reorders = self.jobs > 1 && !options->shuffle && options->repeat == 1;
    for (size_t i = 0; reorders && i < self.lane_count; i++)
        gpuc_lane_recall(&self.lanes[i], run);
    gpuc_dismiss_spare_scouts(&self);
    while (!gpuc_os_interruption() && !gpuc_run_should_stop(options, run)) {
        gpuc_queue_recordings(&self);
        gpuc_employ_seats(&self);
        gpuc_hire_workers(&self);
        if (!self.seats.count) break;
        gpuc_give_turns(&self);
        gpuc_run_progress(run);
        gpuc_links_wait();
        gpuc_hear_seats(&self);
    }
    for (size_t i = 0; i < self.seats.count; i++) {
        gpuc_text_free(&self.seats.items[i].trouble);
        gpuc_drop_outputs(&self.seats.items[i].outputs);
    }
    for (size_t i = 0; i < self.lane_count; i++) {
        if (reorders && !gpuc_os_interruption()) gpuc_lane_remember(&self.lanes[i], run, self.jobs);
        gpuc_lane_free(&self.lanes[i]);
    }
    free(self.lanes);
    free(self.seats.items);
}
