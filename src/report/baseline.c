#include "src/report/baseline.h"
#include "src/report/rule_file.h"

#include <stdlib.h>
#include <string.h>

/* A row's status, and where it lies in the old text. A row that is to be added takes up no room there. */
typedef struct {
    size_t start, end, order;
    gpuc_test_verdict verdict;
    bool is_changed;
    const gpuc_run_test *added; /* NULL for a row of the old text */
    const char *heading;        /* if a new section begins with it */
} gpuc_baseline_row;

/* The section for a kind of device, or the part above all sections. */
typedef struct {
    gpuc_text heading;
    size_t end; /* where new rows go */
    bool exists;
} gpuc_baseline_part;

typedef struct {
    const gpuc_run *run;
    gpuc_rule_file file;
    GPUC_LIST(gpuc_baseline_row) rows; /* the first is a dummy, for results that have no row */
    size_t *row_of;                    /* for each result, the last row that applies */
    gpuc_baseline_part *parts;         /* one for each device, and then the part above all sections */
    char separator;
    bool is_shared; /* it has a section for devices that this run lacks */
} gpuc_baseline;

bool gpuc_same_kind(const gpuc_run_device *a, const gpuc_run_device *b, bool by_driver)
{
    if (!a || !b) return a == b;
    return strcmp(a->info.backend, b->info.backend) == 0 && strcmp(a->info.name, b->info.name) == 0 &&
           strcmp(gpuc_label_of(a), gpuc_label_of(b)) == 0 &&
           (!by_driver || strcmp(a->info.driver_version, b->info.driver_version) == 0);
}

/* Each character that a heading cannot hold becomes the wildcard ?. A * would match longer names too. */
static void gpuc_put_section_term(gpuc_text *to, const char *key, const char *value)
{
    value += strspn(value, " ");
    if (*value) gpuc_text_put(to, key);
    for (const char *at = value; at[strspn(at, " ")]; at++) {
        const bool is_plain = *at >= ' ' && *at <= '~' && !strchr(at[1] ? "=]*\"" : "=]*\",", *at);
        gpuc_text_append(to, is_plain ? at : "?", 1);
    }
}

static void gpuc_put_section_heading(gpuc_text *to, const gpuc_run *run, const gpuc_run_device *kind)
{
    bool needs_driver = false, needs_label = false;
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_run_device *other = &run->devices.items[i];
        needs_driver |=
            other->selected && gpuc_same_kind(other, kind, false) && !gpuc_same_kind(other, kind, true);
        needs_label |=
            other->selected && other->variant.label && strcmp(other->info.name, kind->info.name) == 0;
    }
    gpuc_put_section_term(to, "[backend=", kind->info.backend);
    gpuc_put_section_term(to, " device=", kind->info.name);
    if (needs_driver) gpuc_put_section_term(to, " driver=", kind->info.driver_version);
    if (needs_label) gpuc_put_section_term(to, " label=", gpuc_label_of(kind));
    gpuc_text_put(to, "]");
}

static size_t *gpuc_row_of(const gpuc_baseline *baseline, const gpuc_test_result *result)
{
    return &baseline->row_of[result - baseline->run->results.items];
}

/* Returns the part that the heading opens, or NULL. */
static gpuc_baseline_part *gpuc_note_section(gpuc_baseline *baseline)
{
    const gpuc_run *run = baseline->run;
    gpuc_baseline_part *part = NULL;
    bool applies = baseline->file.in_section[run->devices.count];
    for (size_t i = run->devices.count; i-- > 0;) {
        applies |= baseline->file.in_section[i] && run->devices.items[i].selected;
        if (strstr(baseline->file.line.data, baseline->parts[i].heading.data)) part = &baseline->parts[i];
    }
    baseline->is_shared |= !applies;
    return part;
}

static void gpuc_note_row(gpuc_baseline *baseline, const gpuc_known_name *known)
{
    const gpuc_rule_file *file = &baseline->file;
    const char *separator = strpbrk(file->line.data, ",;\t");
    if (separator) baseline->separator = *separator;
    if (!known) return;
    const gpuc_baseline_row row = {file->status_start, file->status_end, 0, file->verdict, false, NULL, NULL};
    *GPUC_PUSH(gpuc_baseline_row, baseline->rows) = row;
    for (const gpuc_test_result *result = known->test->first; result; result = result->next)
        if (gpuc_rule_applies(file, result)) *gpuc_row_of(baseline, result) = baseline->rows.count - 1;
}

static void gpuc_read_old_baseline(gpuc_baseline *baseline)
{
    gpuc_rule_file *file = &baseline->file;
    gpuc_name_table names = gpuc_make_name_table(baseline->run, baseline->run->tests.count);
    gpuc_baseline_part *const top = &baseline->parts[baseline->run->devices.count], *part = top;
    top->end = file->text.size;
    while (gpuc_next_rule(file)) {
        if (file->is_section && file->sections == 1 && !file->rows) top->end = file->start;
        if (file->is_section)
            part = gpuc_note_section(baseline);
        else
            gpuc_note_row(baseline, gpuc_look_up_row(&names, file));
        if (!part) continue;
        part->end = file->end;
        part->exists = true;
    }
    /* A C header would pass for a baseline of nothing but comments, and be overwritten. */
    const char *text = gpuc_text_string(&file->text);
    if (!file->rows && !file->trouble.size && (strstr(text, "#define ") || strstr(text, "#include ")))
        gpuc_text_put(&file->trouble, "it is source code");
    gpuc_free_name_table(&names);
}

/* The worst verdict among the test's results that have this one's row and kind of device. It is
 * GPUC_VERDICT_NOT_RUN if the test was not run, or if its set-up was broken: the old row then stays. */
static gpuc_test_verdict gpuc_worst_observed(const gpuc_baseline *baseline, const gpuc_test_result *like)
{
    gpuc_test_verdict worst = GPUC_VERDICT_NOT_RUN;
    for (const gpuc_test_result *result = like->test->first; result; result = result->next) {
        if (!gpuc_same_kind(result->device, like->device, true) ||
            *gpuc_row_of(baseline, result) != *gpuc_row_of(baseline, like))
            continue;
        if (result->has_broken_setup) return GPUC_VERDICT_NOT_RUN;
        if (result->attempts) worst = GPUC_MAX(worst, result->observed);
    }
    return worst;
}

/* Gives a new row to the results that share this one's old row: those on its kind of device, or all. */
static void gpuc_add_baseline_row(gpuc_baseline *baseline, const gpuc_test_result *like,
                                  gpuc_test_verdict verdict, bool for_all)
{
    const gpuc_run *run = baseline->run;
    const size_t old = *gpuc_row_of(baseline, like);
    size_t index = for_all ? run->devices.count : 0;
    while (!for_all && !gpuc_same_kind(&run->devices.items[index], like->device, true))
        index++;
    gpuc_baseline_part *part = &baseline->parts[index];
    /* The last row that applies wins, so the new one must come below the old. */
    const bool opens = !for_all && (!part->exists || baseline->rows.items[old].start > part->end);
    if (opens) part->end = baseline->file.text.size + 1 + index;
    part->exists = true;
    const char *heading = opens ? part->heading.data : NULL;
    const gpuc_baseline_row row = {part->end,  part->end, baseline->rows.count, verdict, true,
                                   like->test, heading};
    *GPUC_PUSH(gpuc_baseline_row, baseline->rows) = row;
    for (const gpuc_test_result *result = like->test->first; result; result = result->next)
        if (*gpuc_row_of(baseline, result) == old &&
            (for_all || gpuc_same_kind(result->device, like->device, true)))
            *gpuc_row_of(baseline, result) = baseline->rows.count - 1;
}

/* If the result's row no longer describes it, changes the row, or adds one where devices disagree. */
static void gpuc_record_result(gpuc_baseline *baseline, const gpuc_test_result *result)
{
    const size_t number = *gpuc_row_of(baseline, result);
    gpuc_baseline_row *row = &baseline->rows.items[number];
    const gpuc_test_verdict observed = gpuc_worst_observed(baseline, result);
    if (!observed || gpuc_verdict_meets(observed, row->verdict)) return;
    bool all_agree = true;
    for (const gpuc_test_result *other = result->test->first; other && all_agree; other = other->next) {
        const size_t its = *gpuc_row_of(baseline, other);
        /* A result that has just been given a new row disagreed with the others. */
        if (its != number)
            all_agree = !baseline->rows.items[its].added;
        else if (!other->repetition)
            all_agree = gpuc_worst_observed(baseline, other) == observed;
    }
    if (number && all_agree) {
        row->verdict = observed;
        row->is_changed = true;
    } else {
        gpuc_add_baseline_row(baseline, result, observed,
                              !result->device || (all_agree && !baseline->is_shared));
    }
}

static int gpuc_by_place_in_baseline(const void *a, const void *b)
{
    const gpuc_baseline_row *x = (const gpuc_baseline_row *)a, *y = (const gpuc_baseline_row *)b;
    if (x->start != y->start) return x->start < y->start ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

static void gpuc_put_baseline(gpuc_text *to, gpuc_baseline *baseline)
{
    static const char *const statuses[GPUC_VERDICT_COUNT] = {"",     "Pass", "",      "",
                                                             "Skip", "Fail", "Crash", "Timeout"};
    const char *old = gpuc_text_string(&baseline->file.text), *newline = strstr(old, "\r\n") ? "\r\n" : "\n";
    const size_t size = baseline->file.text.size;
    const size_t last = GPUC_MAX(baseline->file.name_column, baseline->file.status_column);
    size_t copied = 0;
    qsort(baseline->rows.items, baseline->rows.count, sizeof(gpuc_baseline_row), gpuc_by_place_in_baseline);
    for (size_t i = 0; i < baseline->rows.count; i++) {
        const gpuc_baseline_row *row = &baseline->rows.items[i];
        if (!row->is_changed) continue;
        gpuc_text_append(to, old + copied, GPUC_MIN(row->start, size) - copied);
        copied = GPUC_MIN(row->end, size);
        if (row->heading) gpuc_text_printf(to, "%s%s%s", newline, row->heading, newline);
        if (!row->added) gpuc_text_put(to, statuses[row->verdict]);
        for (size_t column = 0; row->added && column <= last; column++) {
            if (column == baseline->file.name_column) gpuc_put_row_name(to, row->added->name);
            if (column == baseline->file.status_column) gpuc_text_put(to, statuses[row->verdict]);
            if (column < last) gpuc_text_append(to, &baseline->separator, 1);
        }
        if (row->added) gpuc_text_put(to, newline);
    }
    gpuc_text_append(to, old + copied, size - copied);
}

bool gpuc_update_baseline(gpuc_text *to, const gpuc_run *run, const char *path, gpuc_text *why)
{
    gpuc_baseline baseline = GPUC_ZEROED;
    baseline.run = run;
    baseline.file = gpuc_open_rule_file(run, path, false);
    baseline.row_of = GPUC_NEW(size_t, run->results.count);
    baseline.parts = GPUC_NEW(gpuc_baseline_part, run->devices.count + 1);
    baseline.separator = ',';
    (void)GPUC_PUSH(gpuc_baseline_row, baseline.rows);
    for (size_t i = 0; i < run->devices.count; i++)
        gpuc_put_section_heading(&baseline.parts[i].heading, run, &run->devices.items[i]);
    gpuc_read_old_baseline(&baseline);
    for (size_t i = 0; i < run->tests.count; i++)
        for (const gpuc_test_result *result = run->tests.items[i].first; result; result = result->next)
            if (!result->repetition) gpuc_record_result(&baseline, result);
    gpuc_put_baseline(to, &baseline);
    for (size_t i = 0; i < run->devices.count; i++)
        gpuc_text_free(&baseline.parts[i].heading);
    free(baseline.parts);
    free(baseline.row_of);
    free(baseline.rows.items);
    return gpuc_close_rule_file(&baseline.file, why);
}
