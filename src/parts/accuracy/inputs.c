#include "src/base/hash.h"
#include "src/parts/accuracy/sweep.h"
#include "src/verify/draws.h"

enum { GPUC_USUAL_SAMPLES = 1 << 20, GPUC_MOST_EDGES = 1 << 16 };

static uint64_t gpuc_key_of(const gpuc_sweep *sweep, uint64_t bits)
{
    return bits ^ (bits & sweep->sign ? 2 * sweep->sign - 1 : sweep->sign);
}

bool gpuc_plan_inputs(gpuc_sweep *sweep, uint64_t most)
{
    const gpuc_accuracy *asked = &sweep->asked;
    const gpuc_exact low = gpuc_exact_from(GPUC_TYPE_DOUBLE, &asked->low),
                     high = gpuc_exact_from(GPUC_TYPE_DOUBLE, &asked->high);
    if (low.kind == GPUC_EXACT_NAN || high.kind == GPUC_EXACT_NAN) return false;
    sweep->high_key = 2 * sweep->sign - 1;
    if (low.high || high.high) {
        sweep->low_key = gpuc_key_of(sweep, gpuc_exact_to_real(&low, asked->type, GPUC_ROUND_UP));
        sweep->high_key = gpuc_key_of(sweep, gpuc_exact_to_real(&high, asked->type, GPUC_ROUND_DOWN));
    }
    if (sweep->low_key > sweep->high_key) return false;

    const bool sampled = asked->type == GPUC_TYPE_DOUBLE || asked->reference.arguments == 2;
    uint64_t wanted = asked->inputs ? asked->inputs : sampled ? (uint64_t)GPUC_USUAL_SAMPLES : UINT64_MAX;
    if (most) wanted = GPUC_MIN(wanted, most);
    sweep->drawn = wanted;
    if (!sampled) {
        const uint64_t span = sweep->high_key - sweep->low_key;
        sweep->stride = (span / wanted + 1) | 1; /* an even stride would never change the last bit */
        sweep->first_key = sweep->low_key + sweep->seed % GPUC_MIN(sweep->stride, span + 1);
        sweep->strided = (sweep->high_key - sweep->first_key) / sweep->stride + 1;
        sweep->strided_runs = (sweep->strided + GPUC_RUN_INPUTS - 1) / GPUC_RUN_INPUTS;
        const uint64_t edges = GPUC_MAX(sweep->strided / 4, (uint64_t)GPUC_RUN_INPUTS);
        sweep->drawn =
            sweep->stride > 1 || asked->device_reference ? GPUC_MIN(edges, (uint64_t)GPUC_MOST_EDGES) : 0;
    }
    return true;
}

size_t gpuc_run_length(const gpuc_sweep *sweep, uint64_t run)
{
    const uint64_t left = run < sweep->strided_runs
                              ? sweep->strided - run * GPUC_RUN_INPUTS
                              : sweep->drawn - (run - sweep->strided_runs) * GPUC_RUN_INPUTS;
    return (size_t)GPUC_MIN(left, (uint64_t)GPUC_RUN_INPUTS);
}

/* Draws an edge value, or a quarter up to 32, where functions have their poles, zeros and ties. If there are
 * no strided inputs, half the draws are numbers of an everyday size instead. */
static uint64_t gpuc_draw_input(const gpuc_sweep *sweep, uint64_t choice)
{
    const uint64_t any = gpuc_mix(choice);
    gpuc_exact value = gpuc_exact_scaled(any & 1, any >> 57, -2);
    if (choice % 8 > 3 && !sweep->strided)
        value = gpuc_exact_scaled(any & 1, any, (int)(choice >> 60) - 69);
    else if (choice % 8)
        return gpuc_draw_edge(any, sweep->asked.type);
    return gpuc_exact_to_real(&value, sweep->asked.type, GPUC_ROUND_NEAREST);
}

uint64_t gpuc_sweep_input(const gpuc_sweep *sweep, uint64_t run, size_t index, int argument)
{
    const uint64_t at = run * GPUC_RUN_INPUTS + index;
    uint64_t key = sweep->first_key + at * sweep->stride;
    if (run >= sweep->strided_runs) {
        const uint64_t choice = gpuc_mix(sweep->seed + 2 * at + (uint64_t)argument);
        key = gpuc_key_of(sweep, gpuc_draw_input(sweep, choice));
        if (key < sweep->low_key || key > sweep->high_key)
            key = choice >> 56 > 1
                      ? sweep->low_key + gpuc_mix(~choice) % (sweep->high_key - sweep->low_key + 1)
                  : choice >> 56 ? sweep->low_key
                                 : sweep->high_key;
    }
    return key ^ (key & sweep->sign ? sweep->sign : 2 * sweep->sign - 1);
}
