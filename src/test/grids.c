/* GPUC_TEST_GRID: a case for each combination of values. */
#include "src/test/grids.h"
#include "include/checks.h"
#include "include/grids.h"
#include "src/os/file.h"
#include "src/running/running.h"
#include "src/verify/number.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_GRID_CASES = 1000000 };

/* One name's values. Names that share an axis move together. */
typedef struct {
    char *name;
    gpuc_names values;
    gpuc_names labels;     /* "/n_17" */
    size_t round;          /* how many cases go by before the first value comes again */
    gpuc_drawn_axis drawn; /* if it has a name, the last value is drawn */
    char drawn_text[12];
} gpuc_grid_column;

typedef struct {
    gpuc_test test;
    GPUC_LIST(gpuc_grid_column) columns;
    size_t count;
    uint64_t shapes; /* of the drawn axes together */
    gpuc_text error;
} gpuc_test_grid;

typedef struct {
    gpuc_test_grid *grid;
    size_t index;
} gpuc_grid_case;

/* Cuts off the text up to one of the `ends`, without the blanks around it. `*rest` is NULL after the last. */
static char *gpuc_grid_cut(char **rest, const char *ends)
{
    char *start = *rest + strspn(*rest, " \t\n"), *end = start + strcspn(start, ends);
    *rest = *end ? end + 1 : NULL;
    while (end > start && strchr(" \t\n", end[-1]))
        end--;
    *end = 0;
    return start;
}

/* Filters give a meaning to - : * ? and the dot, so a label has only letters, digits and _. */
static void gpuc_grid_put_label(gpuc_text *label, const char *text)
{
    const size_t empty = label->size;
    bool gap = false;
    for (const char *at = text; *at; at++) {
        const bool before_digit = GPUC_IS_DIGIT(at[1]) || (*at == '-' && at[1] == '.');
        const char *word = !before_digit ? NULL : *at == '-' ? "minus" : *at == '.' ? "p" : NULL;
        if (at == text && strcmp(text, "-inf") == 0) word = "minus";
        const bool plain = GPUC_IS_DIGIT(*at) || GPUC_IS_LETTER(*at);
        if (gap && (word || plain)) gpuc_text_put(label, "_");
        if (word || plain) gpuc_text_append(label, word ? word : at, word ? strlen(word) : 1);
        gap = !word && !plain && label->size > empty;
    }
    if (label->size > empty) return;
    for (const char *at = text; *at; at++)
        if (gpuc_operator_word(*at)) gpuc_text_put(label, gpuc_operator_word(*at));
    if (label->size == empty) gpuc_text_put(label, "none");
}

/* The column takes over the value. */
static void gpuc_grid_add_value(gpuc_grid_column *column, char *value)
{
    gpuc_text label = gpuc_new_text("/");
    gpuc_grid_put_label(&label, column->name);
    gpuc_text_put(&label, "_");
    gpuc_grid_put_label(&label, value);
    *GPUC_PUSH(char *, column->values) = value;
    *GPUC_PUSH(char *, column->labels) = label.data;
}

/* Reads an int, and moves past it and `after`. An empty `after` stands for the end of the text. */
static bool gpuc_grid_take_int(const char **text, const char *after, int *value)
{
    char *end = NULL;
    const long long wide = strtoll(*text, &end, 10);
    const bool fits =
        end > *text && wide >= INT_MIN && wide <= INT_MAX && (*after ? gpuc_starts_with(end, after) : !*end);
    *value = fits ? (int)wide : 0;
    *text = fits ? end + strlen(after) : *text;
    return fits;
}

/* Adds a range, or one value for each name. It returns what is wrong, or NULL; so does gpuc_grid_add_axis. */
static const char *gpuc_grid_add_row(gpuc_grid_column *columns, size_t count, char *row)
{
    const char *range = row;
    int first, last;
    if (count == 1 && gpuc_grid_take_int(&range, "..", &first) && gpuc_grid_take_int(&range, "", &last)) {
        if (first > last || (int64_t)last - first >= GPUC_MOST_GRID_CASES - (int64_t)columns->values.count)
            return "has a range that is empty, or makes more than 1000000 cases";
        for (long long value = first; value <= last; value++)
            gpuc_grid_add_value(columns, gpuc_new_text("%lld", value).data);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (!row) return "needs a value for each of its names between two commas";
        gpuc_grid_add_value(&columns[i], gpuc_copy_string(gpuc_grid_cut(&row, i + 1 < count ? " \t\n" : "")));
    }
    return NULL;
}

static bool gpuc_grid_says_any(const char *row)
{
    return gpuc_lower(row[0]) == 'a' && gpuc_lower(row[1]) == 'n' && gpuc_lower(row[2]) == 'y';
}

/* Adds "any 1..5000" to each of the axis's names, which are drawn apart. */
static const char *gpuc_grid_add_drawn(gpuc_test_grid *grid, size_t first_column, const char *row)
{
    int first, last;
    if (!gpuc_skip_prefix(&row, "any ") ||
        !(gpuc_grid_take_int(&row, "..", &first) || gpuc_grid_take_int(&row, " ..", &first)) ||
        !gpuc_grid_take_int(&row, "", &last) || first > last)
        return "should read like \"n = any 1..5000\", with two ints, the lower one first";
    for (size_t i = first_column; i < grid->columns.count; i++) {
        gpuc_grid_column *column = &grid->columns.items[i];
        const gpuc_drawn_axis drawn = {column->name, first, (uint64_t)((int64_t)last - first + 1),
                                       grid->shapes};
        if (drawn.count > UINT64_MAX / grid->shapes)
            return "brings the drawn ranges to 2^64 combinations or more";
        grid->shapes *= drawn.count;
        column->drawn = drawn;
        gpuc_grid_add_value(column, gpuc_copy_string("any"));
    }
    return NULL;
}

static gpuc_grid_column *gpuc_grid_find(const gpuc_test_grid *grid, const char *name, size_t length)
{
    for (size_t i = 0; i < grid->columns.count; i++) {
        gpuc_grid_column *column = &grid->columns.items[i];
        if (strncmp(column->name, name, length) == 0 && !column->name[length]) return column;
    }
    return NULL;
}

static const char *gpuc_grid_add_axis(gpuc_test_grid *grid, char *rows)
{
    const size_t first = grid->columns.count;
    char *names = gpuc_grid_cut(&rows, "=");
    if (!rows || !*names) return "should read like \"n = 1, 2\"";
    while (names) {
        const char *name = gpuc_grid_cut(&names, " \t\n,");
        if (gpuc_grid_find(grid, name, strlen(name))) return "repeats a name";
        GPUC_PUSH(gpuc_grid_column, grid->columns)->name = gpuc_copy_string(name);
    }
    gpuc_grid_column *columns = &grid->columns.items[first];
    while (rows) {
        char *row = gpuc_grid_cut(&rows, ",");
        const bool is_drawn = gpuc_grid_says_any(row) && strstr(row, "..");
        /* Otherwise "any 1..5,000" would draw up to 5. */
        if (is_drawn && rows) return "has a comma after its drawn range, which must come last";
        const char *fault = is_drawn ? gpuc_grid_add_drawn(grid, first, row)
                                     : gpuc_grid_add_row(columns, grid->columns.count - first, row);
        if (fault) return fault;
    }
    if (columns->values.count > GPUC_MOST_GRID_CASES / grid->count) return "makes more than 1000000 cases";
    grid->count *= columns->values.count;
    for (size_t i = 0; i < grid->columns.count; i++)
        grid->columns.items[i].round = (i < first ? grid->columns.items[i].round : 1) * columns->values.count;
    return NULL;
}

/* Two tests of one name would stop the whole run. */
static void gpuc_grid_refuse_repeats(gpuc_test_grid *grid, size_t first, const char *axis)
{
    const gpuc_grid_column *columns = grid->columns.items;
    gpuc_names labels = GPUC_ZEROED;
    for (size_t row = 0; row < columns[first].labels.count; row++) {
        gpuc_text label = GPUC_ZEROED;
        for (size_t i = first; i < grid->columns.count; i++)
            gpuc_text_put(&label, columns[i].labels.items[row]);
        *GPUC_PUSH(char *, labels) = label.data;
    }
    gpuc_names_sort(&labels, 0);
    for (size_t i = 1; i < labels.count && !grid->error.size; i++)
        if (strcmp(labels.items[i - 1], labels.items[i]) == 0)
            gpuc_text_printf(&grid->error, "the axis \"%s\" has two values that are both named %s", axis,
                             labels.items[i] + 1);
    gpuc_names_free(&labels);
}

static size_t gpuc_grid_row(const gpuc_grid_column *column, size_t index)
{
    return index % column->round / (column->round / column->values.count);
}

static void gpuc_run_grid_case(const void *data, void *self)
{
    const gpuc_test_grid *grid = ((const gpuc_grid_case *)data)->grid;
    if (grid->error.size)
        gpuc_stop_at(NULL, 0, "%s", grid->error.data);
    else
        grid->test.body(grid->test.rows, self);
}

static const gpuc_grid_case *gpuc_grid_case_of(const gpuc_test *test)
{
    return test->body == gpuc_run_grid_case ? (const gpuc_grid_case *)test->rows : NULL;
}

static bool gpuc_grid_draws(const gpuc_grid_column *column, size_t index)
{
    return column->drawn.name && gpuc_grid_row(column, index) + 1 == column->values.count;
}

const gpuc_drawn_axis *gpuc_next_drawn_axis(const gpuc_test *test, size_t *at)
{
    const gpuc_grid_case *own = gpuc_grid_case_of(test);
    while (own && !own->grid->error.size && *at < own->grid->columns.count) {
        const gpuc_grid_column *column = &own->grid->columns.items[(*at)++];
        if (gpuc_grid_draws(column, own->index)) return &column->drawn;
    }
    return NULL;
}

int64_t gpuc_drawn_value(const gpuc_drawn_axis *axis, uint64_t shape)
{
    return axis->first + (int64_t)(shape / axis->unit % axis->count);
}

void(gpuc_add_grid)(const gpuc_test *test, const char *const *axes, size_t count)
{
    if (!test || !test->name || !test->body) {
        (gpuc_add_test)(test); /* which refuses it */
        return;
    }
    gpuc_test_grid *grid = GPUC_NEW(gpuc_test_grid, 1);
    gpuc_test added = grid->test = *test;
    grid->shapes = grid->count = 1;
    for (size_t i = 0; i < count && !grid->error.size; i++) {
        if (!axes || !axes[i]) {
            gpuc_text_put(&grid->error, "an axis cannot be NULL");
            break;
        }
        char *axis = gpuc_copy_string(axes[i]);
        const size_t first = grid->columns.count;
        const char *fault = gpuc_grid_add_axis(grid, axis);
        if (fault)
            gpuc_text_printf(&grid->error, "the axis \"%s\" %s", axes[i], fault);
        else
            gpuc_grid_refuse_repeats(grid, first, axes[i]);
        free(axis);
    }
    /* A malformed grid becomes one failing test, so that the others still run. */
    if (grid->error.size) {
        grid->count = 1;
        added.host_only = true;
        added.stands_for = GPUC_IMPL_ITS_SUITE;
    }
    gpuc_grid_case *cases = GPUC_NEW(gpuc_grid_case, grid->count);
    gpuc_text name = GPUC_ZEROED;
    added.body = gpuc_run_grid_case;
    added.row_count = 0;
    for (size_t index = 0; index < grid->count; index++, gpuc_text_truncate(&name, 0)) {
        gpuc_text_put(&name, test->name);
        for (size_t i = 0; i < grid->columns.count && !grid->error.size; i++) {
            const gpuc_grid_column *column = &grid->columns.items[i];
            gpuc_text_put(&name, column->labels.items[gpuc_grid_row(column, index)]);
        }
        cases[index].grid = grid;
        cases[index].index = index;
        added.name = name.data;
        added.rows = &cases[index];
        gpuc_add_test(&added);
    }
    gpuc_text_free(&name);
}

static const char *gpuc_grid_value(gpuc_running *test, const char *name, size_t length)
{
    if (!test) return "";
    const gpuc_grid_case *own = gpuc_grid_case_of(test->execution->test_case->test);
    gpuc_grid_column *column = own ? gpuc_grid_find(own->grid, name, length) : NULL;
    if (column && gpuc_grid_draws(column, own->index)) {
        char text[sizeof column->drawn_text] = {0};
        snprintf(text, sizeof text, "%d", (int)gpuc_drawn_value(&column->drawn, test->execution->shape));
        /* Another thread may be reading it. */
        if (strcmp(text, column->drawn_text) != 0) memcpy(column->drawn_text, text, sizeof text);
        return column->drawn_text;
    }
    if (column) return column->values.items[gpuc_grid_row(column, own->index)];
    gpuc_text known = GPUC_ZEROED;
    for (size_t i = 0; own && i < own->grid->columns.count; i++)
        gpuc_text_printf(&known, ", %s%s", i ? "" : "only ", own->grid->columns.items[i].name);
    gpuc_stop(test, "this test has no axis \"%.*s\"%s", (int)length, name, gpuc_text_string(&known));
    gpuc_text_free(&known);
    return "";
}

const char *gpuc_axis(const char *name)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    name = gpuc_given_string(test, name, "an axis's name");
    const char *value = gpuc_grid_value(test, name, strlen(name));
    gpuc_leave();
    return value;
}

/* After a refusal these give 1, on which a stopped test's own arithmetic is least likely to crash. */
int gpuc_axis_int(const char *name)
{
    const char *text = gpuc_axis(name);
    int value;
    if (gpuc_grid_take_int(&text, "", &value)) return value;
    gpuc_stop_at(NULL, 0, "%s is \"%s\", which is not an int%s", name, text,
                 gpuc_grid_says_any(text) ? "; a drawn axis reads like \"n = any 1..5000\"" : "");
    return 1;
}

double gpuc_axis_real(const char *name)
{
    const char *text = gpuc_axis(name);
    gpuc_text local = GPUC_ZEROED;
    gpuc_text_localize(&local, text, strlen(text));
    char *end = NULL;
    const double value = strtod(local.data, &end);
    const bool is_number = end > local.data && !*end;
    gpuc_text_free(&local);
    if (is_number) return value;
    gpuc_stop_at(NULL, 0, "%s is \"%s\", which is not a number", name, text);
    return 1;
}

gpuc_element gpuc_axis_type(const char *name)
{
    /* In the order of gpuc_type. */
    static const char *const names[] = {"char",  "uchar", "short", "ushort", "int",  "uint",  "long",
                                        "ulong", "half",  "bf16",  "e4m3",   "e5m2", "float", "double"};
    const char *text = gpuc_axis(name);
    for (size_t i = 0; i < GPUC_COUNT_OF(names); i++) {
        const gpuc_type type = (gpuc_type)(GPUC_TYPE_I8 + i);
        if (strcmp(names[i], text) == 0) return gpuc_impl_element_of(type, gpuc_type_size(type));
    }
    gpuc_stop_at(NULL, 0,
                 "%s is \"%s\", which is not an element type, such as uchar, half, bf16, e4m3 or float", name,
                 text);
    return GPUC_ELEMENT(float);
}

const char *gpuc_with_axes(const char *text)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    gpuc_text filled = GPUC_ZEROED;
    text = gpuc_given_string(test, text, "the text for gpuc_with_axes");
    for (const char *left, *right; (left = strchr(text, '{')) && (right = strchr(left, '}'));
         text = right + 1)
        gpuc_text_printf(&filled, "%.*s%s", (int)(left - text), text,
                         gpuc_grid_value(test, left + 1, (size_t)(right - left - 1)));
    gpuc_text_put(&filled, text);
    if (test) gpuc_own(test, GPUC_OWNED_OTHER, filled.data, free);
    gpuc_leave();
    return gpuc_text_string(&filled);
}
