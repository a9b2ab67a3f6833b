#include "src/test/adverse.h"
#include "src/buffer/fence.h"
#include "src/buffer/inspect.h"
#include "src/running/rechecks.h"

#include <stdio.h>

enum {
    GPUC_ALL_CONDITIONS = 0xff,
    GPUC_ORDER_CONDITIONS = GPUC_ADVERSE_ITEMS | GPUC_ADVERSE_GROUPS | GPUC_ADVERSE_QUEUES,
    GPUC_MOST_FENCED_SINGLY = 32,
    GPUC_LIKELY_PADDING = 4096 /* a write that is this near has damaged a guard in the first run */
};

/* The stages of a round. Those after the first are reached only through a failure. */
enum { GPUC_STAGE_ALL, GPUC_STAGE_REPEAT, GPUC_STAGE_PLACEMENT, GPUC_STAGE_UNCHANGED, GPUC_STAGE_ONE_FENCE };

#define GPUC_IF_RACE_IS_MEANT "\nif that is meant, say so with GPUC_ALLOW_RACES()"
#define GPUC_IF_PADDING "\nif the kernel reads padding on purpose, say so with gpuc_allow_overread"
#define GPUC_IF_SIDE_EFFECTS "\nif the body has side effects, start it with GPUC_RUN_ONCE()"

static const struct {
    uint32_t conditions;
    const char *cause, *opt_out;
} gpuc_stages[] = {
    {GPUC_ALL_CONDITIONS, "it failed when it ran again under adverse conditions", ""},
    {GPUC_ALL_CONDITIONS, "", ""},
    {GPUC_ADVERSE_FENCES, "", ""},
    {0,
     "it passed, and then failed when it ran again with nothing changed\n"
     "look for a race, or for local memory that is read before it is written",
     GPUC_IF_SIDE_EFFECTS},
    {GPUC_ADVERSE_FENCES, "", ""},
    {GPUC_ADVERSE_FENCES, "the result depends on where buffers lie: look for an access outside one", ""},
    {GPUC_ADVERSE_VALUES,
     "the result depends on what lies around a buffer, between its rows, or in one that was "
     "not filled: look for a stray read",
     ""},
    {GPUC_ADVERSE_LOCAL,
     "the result depends on what local memory held before the kernel started: look for a "
     "part that is read before it is written, or for a write past its end",
     ""},
    {GPUC_ADVERSE_ITEMS,
     "the result depends on the order of work-items in a group: look for a missing barrier",
     GPUC_IF_RACE_IS_MEANT},
    {GPUC_ADVERSE_GROUPS,
     "the result depends on the order of work-groups: look for memory that one group writes "
     "while another uses it",
     GPUC_IF_RACE_IS_MEANT},
    {GPUC_ADVERSE_QUEUES,
     "the result depends on the order of work in two queues: look for a launch in the wrong "
     "queue, or a missing wait",
     GPUC_IF_RACE_IS_MEANT},
    {GPUC_ADVERSE_ITEMS | GPUC_ADVERSE_GROUPS,
     "the result depends on the order of work-items and of their groups: look for a race",
     GPUC_IF_RACE_IS_MEANT},
    {GPUC_ALL_CONDITIONS,
     "it fails under adverse conditions together, and under none of them alone: look for a "
     "race, or for a read of memory that nothing wrote",
     ""}};

/* A declarative test has no way to opt out. */
static const char *gpuc_opt_out(const gpuc_running *test, const char *advice)
{
    return test->mixes_types ? "" : advice;
}

void gpuc_impl_run_once(const char *file, int line)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    if (test) test->reruns->runs_once = true;
    gpuc_leave();
}

void gpuc_impl_allow_races(const char *file, int line)
{
    gpuc_running *test = gpuc_enter(file, line);
    if (test) test->allows_races = true;
    if (test && test->session) gpuc_excuse_races(test->session);
    if (test && gpuc_tool_of_worker() && gpuc_tool_of_worker()->finds_only_races)
        gpuc_skip(test, "the test allows races, and this tool looks for nothing else");
    gpuc_leave();
}

void gpuc_plan_adverse_runs(gpuc_adverse_search *search, const gpuc_running *test)
{
    const gpuc_session *session = test->session;
    search->buffers = test->storages.count;
    if (!session || session->quick || session->verbatim || gpuc_tool_watching(&session->info) ||
        test->skipped || test->reruns->runs_once || test->reruns->used_fresh_process ||
        !(test->last_launch.number || test->native))
        return;
    uint32_t left_out = test->allows_races ? GPUC_ORDER_CONDITIONS : 0;
    /* With no supervisor, nothing could recover from a misaligned access or a hang that gpucheck caused. */
    if (test->execution->conditions & GPUC_UNSUPERVISED) {
        search->step.alignment = GPUC_ALIGNED_AS_USUAL;
        if (session->info.kind == GPUC_DEVICE_CPU) left_out |= GPUC_ADVERSE_GROUPS;
    }
    for (size_t round = 0; round < GPUC_ROUND_COUNT; round++)
        search->useful[round] = session->found.useful[round] & ~left_out;
}

static gpuc_adversity gpuc_adversity_of(const gpuc_adverse_search *search)
{
    const gpuc_adverse_step step = search->step;
    const uint32_t left_out = step.keeps_group_order ? GPUC_ADVERSE_GROUPS : 0;
    const uint32_t useful = search->useful[step.round] & ~left_out;
    uint32_t wanted = gpuc_stages[step.stage].conditions;
    /* Poisoned local memory has passed alone by then. Without it, an early read finds the last run's values.
     */
    if (wanted & GPUC_ORDER_CONDITIONS) wanted |= GPUC_ADVERSE_LOCAL;
    const gpuc_adversity adversity = {wanted & useful, (gpuc_round)step.round,
                                      (gpuc_fenced_alignment)step.alignment,
                                      step.stage == GPUC_STAGE_ONE_FENCE ? step.buffer + 1U : 0,
                                      (useful & ~wanted & GPUC_ADVERSE_LOCAL) != 0};
    return adversity;
}

/* Only a CPU runs groups strictly in the reverse order, so a kernel that waits for an earlier one hangs. */
static bool gpuc_may_hang(const gpuc_adverse_search *search, const gpuc_session *session)
{
    return search->step.stage == GPUC_STAGE_ALL && session->info.kind == GPUC_DEVICE_CPU &&
           gpuc_adversity_of(search).conditions & GPUC_ADVERSE_GROUPS;
}

/* Whether a failure of this step's run is the test's verdict. A kernel may take for granted that its buffers
 * are aligned, so where a fence has made them less so, only a touch of the fence counts. */
static bool gpuc_is_decisive(const gpuc_adverse_search *search)
{
    const gpuc_adversity adversity = gpuc_adversity_of(search);
    return search->step.stage != GPUC_STAGE_ALL && *gpuc_stages[search->step.stage].cause &&
           (adversity.alignment == GPUC_ALIGNED_AS_USUAL || !(adversity.conditions & GPUC_ADVERSE_FENCES));
}

static bool gpuc_is_worth_running(const gpuc_adverse_search *search)
{
    const gpuc_adverse_step step = search->step;
    const uint32_t wanted = gpuc_stages[step.stage].conditions, usable = gpuc_adversity_of(search).conditions;
    if (step.stage == GPUC_STAGE_ONE_FENCE && !step.has_touched_fence) return false;
    return wanted == GPUC_ALL_CONDITIONS ? usable != 0 : (usable & wanted) == wanted;
}

/* Moves on from a step whose run passed, was left out, or failed in a way that decides nothing. */
static void gpuc_advance(gpuc_adverse_search *search, const gpuc_session *session)
{
    gpuc_adverse_step *step = &search->step;
    const bool failed = step->ending != GPUC_RUN_PASSED;
    const bool may_be_placement = step->alignment != GPUC_ALIGNED_AS_USUAL &&
                                  step->round == GPUC_ROUND_HIGH &&
                                  gpuc_adversity_of(search).conditions & GPUC_ADVERSE_FENCES;
    if (step->stage == GPUC_STAGE_ONE_FENCE && step->has_touched_fence &&
        step->buffer + 1U < GPUC_MIN(search->buffers, (size_t)GPUC_MOST_FENCED_SINGLY)) {
        step->buffer++;
    } else if (step->stage > GPUC_STAGE_PLACEMENT) {
        step->stage++;
    } else if (step->ending == GPUC_RUN_TOUCHED_FENCE) {
        step->has_touched_fence = true;
        step->stage = GPUC_STAGE_ONE_FENCE;
    } else if (step->stage != GPUC_STAGE_ALL) {
        step->alignment = (uint8_t)(failed ? step->alignment + 1 : GPUC_ALIGNED_AS_USUAL);
        step->stage = failed ? GPUC_STAGE_ALL : GPUC_STAGE_UNCHANGED;
    } else if (!failed) {
        step->round++;
    } else if (step->ending == GPUC_RUN_TIMED_OUT && gpuc_may_hang(search, session)) {
        step->keeps_group_order = true;
    } else if (!may_be_placement) {
        step->alignment = GPUC_ALIGNED_AS_USUAL;
        step->stage = GPUC_STAGE_UNCHANGED;
    } else if (step->ending == GPUC_RUN_MISALIGNED) {
        step->alignment++;
    } else {
        /* Placement is to blame only if the failure comes again. A twin may crash where its kernel does not.
         */
        step->stage = step->ending == GPUC_RUN_FAILED ? GPUC_STAGE_PLACEMENT : GPUC_STAGE_REPEAT;
    }
    step->ending = GPUC_RUN_PASSED;
}

static void gpuc_send_step(const gpuc_adverse_search *search, const gpuc_session *session)
{
    const gpuc_adverse_notice notice = {search->step, gpuc_is_decisive(search),
                                        gpuc_may_hang(search, session)};
    gpuc_text event = GPUC_ZEROED;
    gpuc_text_append(&event, &notice, sizeof notice);
    gpuc_text_put(&event, notice.is_decisive ? search->cause : gpuc_text_string(&search->first_failure));
    gpuc_emit_data(GPUC_EVENT_ADVERSE, event.data, event.size);
    gpuc_text_free(&event);
}

/* Fails the test for a failure that could not be traced to a cause. */
static bool gpuc_report_untraced(gpuc_adverse_search *search, gpuc_running *test, const char *why,
                                 const char *opt_out)
{
    test->muted = false;
    test->cause = NULL;
    return gpuc_fail(test, "%s, %s%s\n%s", gpuc_stages[GPUC_STAGE_ALL].cause, why,
                     gpuc_opt_out(test, opt_out), gpuc_text_string(&search->first_failure));
}

static bool gpuc_judge_adverse_run(gpuc_adverse_search *search, gpuc_running *test)
{
    gpuc_adverse_step *step = &search->step;
    if (test->reported || (test->skipped && !test->failures && step->stage == GPUC_STAGE_ALL)) return false;
    if (test->failures && step->ending == GPUC_RUN_PASSED)
        step->ending = gpuc_device_fault(test->session) == GPUC_FAULT_MISALIGNED ? GPUC_RUN_MISALIGNED
                       : test->session->broken                                   ? GPUC_RUN_CRASHED
                                                                                 : GPUC_RUN_FAILED;
    if (step->stage == GPUC_STAGE_ALL && step->ending != GPUC_RUN_PASSED &&
        step->ending != GPUC_RUN_TOUCHED_FENCE && !test->session->found.misaligned)
        step->alignment = GPUC_ALIGNED_AS_USUAL;
    if (!test->outcome.spent_worker) return true;
    if (test->execution->conditions & GPUC_UNSUPERVISED)
        return gpuc_report_untraced(search, test,
                                    "and only a run without --in-process can look for the cause", "");
    gpuc_send_step(search, test->session);
    return false;
}

bool gpuc_choose_adverse_run(gpuc_adverse_search *search, gpuc_running *test, gpuc_running *next)
{
    gpuc_adverse_step *step = &search->step;
    const gpuc_session *session = test->session;
    const bool is_first = test->run.reason != GPUC_RUN_ADVERSE;
    if (!session || (is_first ? test->reruns->failed || test->outcome.unmet || test->outcome.spent_worker
                              : !gpuc_judge_adverse_run(search, test)))
        return false;
    if (!is_first || step->ending != GPUC_RUN_PASSED) gpuc_advance(search, session);
    if (is_first && step->keeps_group_order)
        gpuc_emit(GPUC_EVENT_NOTE,
                  "it did not end with its work-groups in the reverse order, so that was left "
                  "out; if a group waits for an earlier one, GPUC_ALLOW_RACES() spares the wait");
    while (step->round < GPUC_ROUND_COUNT && step->stage < GPUC_COUNT_OF(gpuc_stages) &&
           !gpuc_is_worth_running(search))
        gpuc_advance(search, session);
    if (step->round == GPUC_ROUND_COUNT) return false;
    if (step->stage == GPUC_COUNT_OF(gpuc_stages))
        return gpuc_report_untraced(
            search, test,
            "and passed when they were tried once more\nlook for a race, or for a fault in the driver",
            GPUC_IF_SIDE_EFFECTS);
    const gpuc_run_desc run = {GPUC_RUN_ADVERSE, 0, true, false, 0};
    next->run = run;
    next->muted = !gpuc_is_decisive(search);
    snprintf(search->cause, sizeof search->cause, "%s%s", gpuc_stages[step->stage].cause,
             gpuc_opt_out(test, gpuc_stages[step->stage].opt_out));
    next->cause = search->cause;
    next->first_failure = &search->first_failure;
    next->session->adversity = gpuc_adversity_of(search);
    gpuc_send_step(search, session);
    return true;
}

/* A GPU does not tell the address of a fault, so the buffer is known only if no other was fenced. */
static void gpuc_put_fenced_buffer(gpuc_text *to, const gpuc_running *test)
{
    const gpuc_adversity *adversity = &test->session->adversity;
    if (adversity->only_fenced && adversity->only_fenced <= test->storages.count)
        gpuc_put_storage_name(to, test->storages.items[adversity->only_fenced - 1]);
    else
        gpuc_text_put(to, "a buffer");
    gpuc_text_printf(to, " was read or written %s",
                     adversity->round == GPUC_ROUND_HIGH ? "past its end" : "before its start");
}

static void gpuc_report_fence(gpuc_running *test, gpuc_text *report, uint64_t distance)
{
    if (test->last_launch.number) {
        gpuc_text_printf(report, ", by launch %llu, of %s", (unsigned long long)test->last_launch.number,
                         test->last_launch.kernel);
        test->place = test->last_launch.place;
    }
    if (test->native)
        gpuc_text_printf(report, ", %sthrough a native handle", test->last_launch.number ? "or " : "");
    test->cause = NULL;
    test->muted = false;
    gpuc_fail(test, "%s%s", report->data,
              gpuc_opt_out(test, distance <= GPUC_LIKELY_PADDING ? GPUC_IF_PADDING : ""));
}

bool gpuc_notice_fence(gpuc_adverse_search *search, gpuc_running *test, const void *address)
{
    if (!test->session || !(test->session->adversity.conditions & GPUC_ADVERSE_FENCES)) return false;
    gpuc_text report = GPUC_ZEROED;
    const uint64_t distance = address ? gpuc_put_fence_hit(&report, test, address) : 0;
    if (address ? !distance : gpuc_device_fault(test->session) != GPUC_FAULT_UNMAPPED) return false;
    if (!address) gpuc_put_fenced_buffer(&report, test);
    search->step.ending = GPUC_RUN_TOUCHED_FENCE;
    /* Runs with no other condition wait for each launch, and so know which one it was. */
    if (search->step.stage > GPUC_STAGE_PLACEMENT && !test->reported)
        gpuc_report_fence(test, &report, distance);
    if (address) gpuc_send_step(search, test->session);
    if (address && test->execution->conditions & GPUC_UNSUPERVISED) fprintf(stderr, "%s\n", report.data);
    gpuc_text_free(&report);
    return true;
}
