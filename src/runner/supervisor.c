#include "src/runner/supervisor.h"
#include "src/os/signals.h"
#include "src/runner/conclude.h"
#include "src/runner/recapture.h"
#include "src/runner/worker_slot.h"

#include <stdlib.h>

enum {
    GPUC_MOST_FAILED_STARTS = 2,
    GPUC_BLOCKED_NANOSECONDS = 100000000,
    GPUC_LEAST_START_COST =
        100000000,         /* even a worker that starts quickly has to compile its programs again */
    GPUC_USUAL_WORKERS = 8 /* on one GPU, unless --jobs asks for more: each holds a context's memory */
};

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_job_queue *queues, *queues_end; /* one for each device, then the host's */
    GPUC_LIST(gpuc_worker_slot) slots;
    size_t most_workers;
} gpuc_supervisor;

/* The state of one queue and its workers. */
typedef struct {
    size_t workers, starting, running;
    size_t waiting;       /* jobs that no worker has been sent, apart from those that need the device alone */
    int64_t running_time; /* of the running jobs, so far */
} gpuc_workload;

static gpuc_workload gpuc_workload_of(const gpuc_supervisor *self, const gpuc_job_queue *queue)
{
    gpuc_workload load = {0, 0, 0, queue->ordinary.count + queue->fresh.count, 0};
    for (size_t i = 0; i < self->slots.count; i++) {
        const gpuc_worker_slot *slot = &self->slots.items[i];
        if (slot->queue != queue) continue;
        load.workers++;
        load.starting += slot->state == GPUC_WORKER_STARTING || slot->state == GPUC_WORKER_CHECKING;
        load.running += slot->state == GPUC_WORKER_RUNNING;
        load.waiting += slot->claim.count - slot->sent;
        if (slot->state == GPUC_WORKER_RUNNING) load.running_time += gpuc_link_clock() - slot->link->since;
    }
    return load;
}

static void gpuc_schedule_job(gpuc_supervisor *self, gpuc_job job)
{
    gpuc_run_device *device = self->run->results.items[job.id].device;
    gpuc_job_queue *queue = device ? &self->queues[device - self->run->devices.items] : self->queues_end - 1;
    queue->device = device;
    if (self->options->isolate) job.conditions |= GPUC_FRESH_PROCESS;
    gpuc_push_job(queue, job);
}

/* The queue whose jobs need the device alone and may now have it. One card may be behind several ids, so such
 * jobs run after all the others, one at a time. */
static gpuc_job_queue *gpuc_queue_to_run_alone(const gpuc_supervisor *self)
{
    gpuc_job_queue *found = NULL;
    for (gpuc_job_queue *queue = self->queues; queue < self->queues_end; queue++) {
        if (gpuc_workload_of(self, queue).waiting) return NULL;
        if (!found && queue->alone.count) found = queue;
    }
    return found;
}

static bool gpuc_stays_to_run_alone(const gpuc_supervisor *self, const gpuc_worker_slot *slot)
{
    const gpuc_job_queue *queue = slot->queue;
    if (gpuc_workload_of(self, queue).workers > 1 || queue != gpuc_queue_to_run_alone(self)) return false;
    return !slot->is_used || !(queue->alone.items[queue->alone.count - 1].conditions & GPUC_FRESH_PROCESS);
}

/* Devices that must agree take each drawn size together, so one may have to wait for another's work. */
static bool gpuc_stays_for_next_draw(const gpuc_supervisor *self, const gpuc_job_queue *own)
{
    if (!self->run->drawn_voters || gpuc_workload_of(self, own).workers > 1) return false;
    for (const gpuc_job_queue *queue = self->queues; queue < self->queues_end; queue++) {
        const gpuc_workload load = gpuc_workload_of(self, queue);
        if (queue != own && !queue->is_full && load.workers && (load.waiting || load.running))
            return !own->fresh.count;
    }
    return false;
}

/* Takes the later half of the unsent jobs from the worker that has the most of them. */
static void gpuc_steal_jobs(gpuc_supervisor *self, gpuc_worker_slot *thief)
{
    gpuc_jobs *longest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < self->slots.count; i++) {
        gpuc_worker_slot *slot = &self->slots.items[i];
        if (slot->queue != thief->queue || slot->claim.count - slot->sent <= most) continue;
        most = slot->claim.count - slot->sent;
        longest = &slot->claim;
    }
    if (longest) gpuc_move_jobs(longest, 0, (most + 1) / 2, &thief->claim);
}

static void gpuc_employ_idle_worker(gpuc_supervisor *self, gpuc_worker_slot *slot)
{
    gpuc_job_queue *queue = slot->queue;
    gpuc_jobs *claim = &slot->claim;
    /* A test's next draw does not wait for whole suites, since later reports wait for it. */
    if (queue->ordinary.count &&
        self->run->results.items[queue->ordinary.items[queue->ordinary.count - 1].id].search)
        gpuc_move_jobs(&queue->ordinary, queue->ordinary.count - 1, 1, claim);
    if (!claim->count) gpuc_claim_suites(queue, self->run, slot->batch_size, claim);
    if (!claim->count && !slot->is_used && queue->fresh.count)
        gpuc_move_jobs(&queue->fresh, queue->fresh.count - 1, 1, claim);
    if (!claim->count) gpuc_steal_jobs(self, slot);
    if (!claim->count && gpuc_stays_for_next_draw(self, queue)) return;
    if (!claim->count && !gpuc_stays_to_run_alone(self, slot))
        gpuc_slot_quit(slot);
    else if (!claim->count && self->slots.count == 1)
        gpuc_move_jobs(&queue->alone, queue->alone.count - 1, 1, claim);
    if (claim->count) gpuc_slot_run_batch(slot);
}

static void gpuc_employ_workers(gpuc_supervisor *self)
{
    for (size_t i = 0; i < self->slots.count; i++) {
        gpuc_worker_slot *slot = &self->slots.items[i];
        if (slot->state == GPUC_WORKER_IDLE) gpuc_employ_idle_worker(self, slot);
        if (slot->state != GPUC_WORKER_STARTING || !slot->is_further) continue;
        /* The run does not wait for a further worker that has come too late to help. */
        const gpuc_workload load = gpuc_workload_of(self, slot->queue);
        if (!load.waiting && !load.running) gpuc_slot_kill(slot);
    }
}

static void gpuc_add_worker(gpuc_supervisor *self, gpuc_job_queue *queue, bool is_further)
{
    gpuc_link *link = queue->device ? gpuc_take_discovery_worker(queue->device->driver) : NULL;
    gpuc_worker_slot slot = GPUC_ZEROED;
    slot.options = self->options;
    slot.run = self->run;
    slot.queue = queue;
    slot.link = link ? link : gpuc_link_start(queue->device ? &queue->device->variant : NULL);
    slot.link->place = queue->device ? queue->device->info.id : NULL;
    slot.is_further = is_further;
    slot.alone_since = gpuc_link_clock();
    gpuc_slot_start(&slot);
    *GPUC_PUSH(gpuc_worker_slot, self->slots) = slot;
}

static bool gpuc_is_on_gpu(const gpuc_job_queue *queue)
{
    return queue->device && queue->device->info.kind != GPUC_DEVICE_CPU;
}

static bool gpuc_wants_further_worker(const gpuc_supervisor *self, const gpuc_job_queue *queue)
{
    const gpuc_workload load = gpuc_workload_of(self, queue);
    if (!load.workers || !load.waiting || queue->is_full || queue->failed_starts) return false;
    /* A GPU's workers start one at a time, since its driver makes them queue anyway. Others may double. */
    if (load.starting >= (gpuc_is_on_gpu(queue) ? 1 : load.workers - load.starting)) return false;
    if (gpuc_is_on_gpu(queue) && !self->options->jobs && load.workers >= GPUC_USUAL_WORKERS) return false;
    if (queue->fresh.count) return true; /* such a job costs a start in any case */
    /* The first test's compile makes every test seem slow. So no worker is added until the tests have taken
     * as long as the workers took to start. */
    const double cost =
        (double)GPUC_MAX(queue->start_cost, (int64_t)GPUC_LEAST_START_COST) * (double)load.workers;
    const double spent = (double)(queue->busy + load.running_time);
    return spent > cost && spent / (double)(queue->ended + load.workers) * (double)load.waiting > 2 * cost;
}

static void gpuc_add_workers(gpuc_supervisor *self)
{
    for (gpuc_job_queue *queue = self->queues; queue < self->queues_end; queue++) {
        const gpuc_workload load = gpuc_workload_of(self, queue);
        if (self->slots.count < self->most_workers && load.waiting && !load.workers)
            gpuc_add_worker(self, queue, false);
    }
    for (gpuc_job_queue *queue = self->queues; queue < self->queues_end; queue++)
        if (self->slots.count < self->most_workers && gpuc_wants_further_worker(self, queue))
            gpuc_add_worker(self, queue, true);
    gpuc_job_queue *alone = self->slots.count ? NULL : gpuc_queue_to_run_alone(self);
    if (alone) gpuc_add_worker(self, alone, false);
}

/* A blocked worker asks for a context again once no other worker is on any GPU, since one card may be behind
 * several ids. It pauses first, in case another program holds the card. */
static void gpuc_unblock_workers(gpuc_supervisor *self)
{
    size_t holders = 0;
    for (size_t i = 0; i < self->slots.count; i++)
        holders +=
            self->slots.items[i].state != GPUC_WORKER_BLOCKED && gpuc_is_on_gpu(self->slots.items[i].queue);
    for (size_t i = 0; i < self->slots.count; i++) {
        gpuc_worker_slot *slot = &self->slots.items[i];
        const bool is_blocked = slot->state == GPUC_WORKER_BLOCKED;
        if (is_blocked ? holders > 0 : holders > 1 && gpuc_is_on_gpu(slot->queue)) {
            slot->had_rival = true;
            slot->alone_since = gpuc_link_clock();
        } else if (is_blocked && gpuc_link_clock() - slot->link->since > GPUC_BLOCKED_NANOSECONDS) {
            gpuc_slot_start(slot);
            holders++;
        }
    }
}

/* A worker never got as far as a test. If that keeps happening, the queue's jobs all fail. */
static void gpuc_note_failed_start(gpuc_supervisor *self, gpuc_job_queue *queue, const char *trouble)
{
    if (++queue->failed_starts < GPUC_MOST_FAILED_STARTS || gpuc_workload_of(self, queue).workers) {
        gpuc_run_error(self->run, "a worker on %s could not start work\n%s",
                       queue->device ? queue->device->info.id : "host", trouble);
        return;
    }
    gpuc_move_jobs(&queue->fresh, 0, queue->fresh.count, &queue->ordinary);
    gpuc_move_jobs(&queue->alone, 0, queue->alone.count, &queue->ordinary);
    while (queue->ordinary.count) {
        gpuc_test_result *result =
            &self->run->results.items[queue->ordinary.items[--queue->ordinary.count].id];
        gpuc_result_say(result, GPUC_VERDICT_FAILED, "not run: %s: %.1000s",
                        queue->device ? "the device was retired" : "no worker starts", trouble);
        gpuc_conclude(self->run, result, NULL);
    }
}

static void gpuc_free_slot(gpuc_worker_slot *slot)
{
    free(slot->claim.items);
    gpuc_drop_outputs(&slot->outputs);
    gpuc_text_free(&slot->start_output);
    gpuc_text_free(&slot->trouble);
}

static void gpuc_read_workers(gpuc_supervisor *self)
{
    for (size_t i = self->slots.count; i-- > 0;) {
        gpuc_slot_read(&self->slots.items[i]);
        if (self->slots.items[i].state != GPUC_WORKER_GONE) continue;
        gpuc_worker_slot gone = self->slots.items[i];
        self->slots.items[i] = self->slots.items[--self->slots.count];
        if (gone.trouble.size) gpuc_note_failed_start(self, gone.queue, gone.trouble.data);
        gpuc_free_slot(&gone);
    }
}

/* A worker from discovery is kept only for a driver that has jobs. */
static void gpuc_kill_spare_workers(const gpuc_supervisor *self)
{
    for (size_t driver = 0; driver < self->run->drivers.count; driver++) {
        bool needed = false;
        for (const gpuc_job_queue *queue = self->queues; queue < self->queues_end; queue++)
            needed |= queue->device && queue->device->driver == driver;
        gpuc_link *link = needed ? NULL : gpuc_take_discovery_worker(driver);
        if (link) gpuc_link_kill(link, GPUC_ENDED_BY_KILL, "");
    }
}

/* Waking this process for each frame costs a worker much of a small test's time. So frames are left to gather
 * while every worker is far from the end of its batch. */
static void gpuc_let_frames_gather(const gpuc_supervisor *self)
{
    for (size_t i = 0; i < self->slots.count; i++) {
        const gpuc_worker_slot *slot = &self->slots.items[i];
        const int64_t each = slot->queue->busy / (int64_t)(slot->queue->ended + 1);
        const int64_t left =
            GPUC_MIN(each * (int64_t)slot->sent, GPUC_BATCH_NANOSECONDS - each * (int64_t)slot->batch_ended);
        if (slot->state != GPUC_WORKER_RUNNING || slot->sent < 8 || left < 1500000) return;
    }
    gpuc_os_await_children(NULL, 0, 1);
}

void gpuc_supervise(const gpuc_options *options, gpuc_run *run)
{
    gpuc_job_queue *queues = GPUC_NEW(gpuc_job_queue, run->devices.count + 1);
    gpuc_supervisor self = {options, run, queues, queues + run->devices.count + 1, {NULL, 0, 0}, 0};
    for (size_t i = run->results.count; i-- > 0;)
        if (!run->results.items[i].finished)
            gpuc_schedule_job(&self, gpuc_job_for(run, &run->results.items[i], 0));
    /* By default no device waits for another, however few the processors: a GPU's worker mostly sleeps. */
    size_t busy_queues = 0;
    for (const gpuc_job_queue *queue = queues; queue < self.queues_end; queue++)
        busy_queues += gpuc_workload_of(&self, queue).waiting > 0;
    self.most_workers = options->jobs ? options->jobs : GPUC_MAX(busy_queues, gpuc_os_processors());
    gpuc_kill_spare_workers(&self);
    while (!gpuc_os_interruption() && !gpuc_run_should_stop(options, run)) {
        /* These go to the front of their queues, since the reports of later results wait for them. */
        for (gpuc_job job = GPUC_ZEROED; gpuc_next_recapture(&job);)
            gpuc_schedule_job(&self, job);
        while (run->redrawn.count)
            gpuc_schedule_job(&self, gpuc_job_for(run, run->redrawn.items[--run->redrawn.count], 0));
        gpuc_employ_workers(&self);
        gpuc_add_workers(&self);
        if (!self.slots.count) break;
        gpuc_unblock_workers(&self);
        gpuc_run_progress(run);
        gpuc_let_frames_gather(&self);
        gpuc_links_wait();
        gpuc_read_workers(&self);
    }
    for (size_t i = 0; i < self.slots.count; i++)
        gpuc_free_slot(&self.slots.items[i]);
    for (gpuc_job_queue *queue = queues; queue < self.queues_end; queue++) {
        free(queue->ordinary.items);
        free(queue->fresh.items);
        free(queue->alone.items);
    }
    free(queues);
    free(self.slots.items);
}
