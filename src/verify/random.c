#include "src/verify/random.h"
#include "src/base/hash.h"
#include "src/base/memory.h"
#include "src/os/bits.h"
#include "src/os/float_mode.h"
#include "src/os/vectors.h"
#include "src/verify/number.h"

#include <string.h>

/* The values to choose from: the integers from `first` to `last`, each times 2^scale. */
typedef struct {
    uint64_t first, last;
    int scale;
} gpuc_grid;

/* Moves a bound inward to a value of the type. False if it lies outside the type's range. */
static bool gpuc_uniform_bound(gpuc_type type, const gpuc_impl_number *bound, gpuc_rounding inward,
                               gpuc_exact *moved)
{
    const gpuc_exact value = gpuc_exact_from(bound->type, bound->bytes);
    uint64_t bits;
    bool fits;
    if (gpuc_type_is_real(type)) {
        bits = gpuc_exact_to_real(&value, type, GPUC_ROUND_NEAREST);
        fits = gpuc_exact_from(type, &bits).kind == GPUC_EXACT_FINITE;
        bits = gpuc_exact_to_real(&value, type, inward);
    } else {
        fits = gpuc_exact_to_integer(&value, type, inward, &bits);
    }
    *moved = gpuc_exact_from(type, &bits);
    return fits && bound->type != GPUC_TYPE_BYTES;
}

/* Returns what is wrong with the bounds, or NULL. */
static const char *gpuc_uniform_grid(const gpuc_uniform *uniform, gpuc_grid *grid)
{
    gpuc_type counted_in = uniform->type;
    gpuc_exact low, high;
    memset(grid, 0, sizeof *grid);
    if (!gpuc_uniform_bound(uniform->type, &uniform->low, GPUC_ROUND_UP, &low) ||
        !gpuc_uniform_bound(uniform->type, &uniform->high, GPUC_ROUND_DOWN, &high))
        return "is not within the finite range of";
    if (gpuc_exact_difference(&high, &low).negative) return "holds no value of";
    if (gpuc_type_is_real(uniform->type)) {
        /* The spacing is a double's ulp at the larger bound, so that every point is exactly a double. */
        grid->scale = GPUC_MAX(low.high ? low.exponent : -1022, high.high ? high.exponent : -1022);
        grid->scale = GPUC_MAX(grid->scale, -1022) - 52;
        low.exponent -= grid->scale;
        high.exponent -= grid->scale;
        counted_in = GPUC_TYPE_I64;
    }
    gpuc_exact_to_integer(&low, counted_in, GPUC_ROUND_UP, &grid->first);
    gpuc_exact_to_integer(&high, counted_in, GPUC_ROUND_DOWN, &grid->last);
    return NULL;
}

bool gpuc_uniform_check(const gpuc_uniform *uniform, gpuc_text *why)
{
    gpuc_grid grid;
    const char *fault = gpuc_uniform_grid(uniform, &grid);
    if (!fault) return true;
    gpuc_text_put(why, "the range from ");
    gpuc_number_spell(why, uniform->low.type, uniform->low.bytes);
    gpuc_text_put(why, " to ");
    gpuc_number_spell(why, uniform->high.type, uniform->high.bytes);
    gpuc_text_printf(why, " %s %s", fault, gpuc_type_name(uniform->type));
    return false;
}

GPUC_BEGIN_OPTIMISED
/* Draws the grid's points for a run of counters, as integers or, with a `unit`, as the bits of doubles. */
static void gpuc_draw_points(const gpuc_grid *grid, const double *unit, uint64_t counter, uint64_t *to,
                             size_t count)
{
    const uint64_t first = grid->first, span = grid->last - first + 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t random = (counter + i + 1) * GPUC_MIX_STEP;
        GPUC_STIR(random);
        to[i] = first + (span ? gpuc_high_product(random, span) : random);
        if (!unit) continue;
        const double real = (double)(int64_t)to[i] * *unit;
        memcpy(&to[i], &real, sizeof real);
    }
}
GPUC_END_OPTIMISED

void gpuc_uniform_fill(const gpuc_uniform *uniform, int64_t first, size_t count, void *to)
{
    const size_t size = gpuc_type_size(uniform->type);
    const bool real = gpuc_type_is_real(uniform->type);
    gpuc_grid grid;
    gpuc_uniform_grid(uniform, &grid);
    const gpuc_exact exact_unit = gpuc_exact_scaled(false, 1, grid.scale);
    const double unit = gpuc_exact_to_double(&exact_unit, GPUC_ROUND_NEAREST);
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    for (size_t at = 0; at < count; at += GPUC_MOST_CONVERTED) {
        uint64_t points[GPUC_MOST_CONVERTED];
        const size_t part = GPUC_MIN(count - at, GPUC_COUNT_OF(points));
        gpuc_draw_points(&grid, real ? &unit : NULL, gpuc_mix(uniform->stream) + (uint64_t)first + at, points,
                         part);
        gpuc_convert(uniform->type, (char *)to + at * size, real ? GPUC_TYPE_DOUBLE : GPUC_TYPE_I64, points,
                     part);
    }
    gpuc_os_restore_float_mode(mode);
}

const char *gpuc_draw_source(void)
{
    /* clang-format off */
    return "#ifdef cl_khr_fp64\n"
           "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
           "#endif\n"
           "typedef struct { ulong state, first, span; long scale; } terms;\n"
           "kernel void draw(global T *to, ulong first, ulong count, terms t) {\n"
           "    for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {\n"
           "        ulong r = (t.state + i + 1) * " GPUC_TEXT_OF(GPUC_MIX_STEP) ";\n"
           "        " GPUC_TEXT_OF(GPUC_STIR(r)) ";\n"
           "        const long point = t.first + (t.span ? mul_hi(r, t.span) : r);\n"
           "#ifdef REAL\n"
           "        to[first + i] = ldexp((T)point, (int)t.scale);\n"
           "#else\n"
           "        to[first + i] = point;\n"
           "#endif\n"
           "    }\n"
           "}\n";
    /* clang-format on */
}

const char *gpuc_integer_option(gpuc_type type)
{
    static const char *const options[] = {"-DT=uchar", "-DT=ushort", "-DT=uint", "-DT=ulong"};
    return type >= GPUC_TYPE_I8 && type <= GPUC_TYPE_U64 ? options[(type - GPUC_TYPE_I8) / 2] : NULL;
}

const char *gpuc_uniform_terms(const gpuc_uniform *uniform, gpuc_draw_terms *terms)
{
    gpuc_grid grid;
    gpuc_uniform_grid(uniform, &grid);
    const gpuc_draw_terms made = {gpuc_mix(uniform->stream), grid.first, grid.last - grid.first + 1,
                                  grid.scale};
    *terms = made;
    /* A denormal would be rounded twice, or flushed. */
    if (uniform->type == GPUC_TYPE_FLOAT && grid.scale >= -126) return "-DT=float -DREAL";
    if (uniform->type == GPUC_TYPE_DOUBLE && grid.scale >= -1022) return "-DT=double -DREAL";
    return gpuc_integer_option(uniform->type);
}
