#include "kernels.h"

#include <stdio.h>
#include <string.h>

/* The outermost teardown fails with the steps that ran, so that the report shows their order. */
static char steps[128];

static void step(void *name)
{
    const size_t used = strlen(steps);
    snprintf(steps + used, sizeof steps - used, "<%s>", (const char *)name);
}

static char outer_name[] = "outer", inner_name[] = "inner", body_name[] = "body", down_name[] = "down";

GPUC_FIXTURE(outer)
{
    int value;
};

GPUC_SETUP(outer)
{
    steps[0] = '\0';
    GPUC_EXPECT_EQ(self->value, 0);
    self->value = 1;
}

GPUC_TEARDOWN(outer)
{
    printf("steps: %s.\n", steps);
}

GPUC_FIXTURE_ON(inner, outer)
{
    int value;
};

GPUC_SETUP(inner)
{
    self->value = GPUC_BASE(outer)->value + 1;
    gpuc_defer(step, inner_name);
}

GPUC_TEARDOWN(inner)
{
    step(down_name);
}

/* fails: steps: <body><outer><down><inner>. */
GPUC_TEST_F(inner, cleans_up_last_first)
{
    gpuc_defer(step, outer_name);
    gpuc_defer(step, body_name);
    GPUC_REQUIRE_EQ(self->value, 0);
}

GPUC_TEST_F(inner, sees_each_level)
{
    GPUC_EXPECT_EQ(self->value, 2);
    GPUC_EXPECT_EQ(GPUC_BASE(outer)->value, 1);
}

GPUC_FIXTURE_ON(broken, inner)
{
    int unused;
};

GPUC_SETUP(broken)
{
    GPUC_FAIL("no setup today");
}

GPUC_TEARDOWN(broken)
{
    step(down_name);
}

/* fails: no setup today ... steps: <down><down><inner>. */
GPUC_TEST_F(broken, tears_down_but_has_no_body)
{
    step(body_name);
}

GPUC_TEST_F(spread, is_set_up_by_another_file)
{
    GPUC_EXPECT_EQ(self->value, 7);
}

/* fails: the fixture outer is not set up */
GPUC_TEST_F(spread, is_not_built_on_outer)
{
    GPUC_EXPECT_EQ(GPUC_BASE(outer)->value, 0);
}

static const char *const words[] = {"zero", "one"};

/* fails: rows.are_named_by_index/1 ... is "one" */
GPUC_TEST_EACH(rows, are_named_by_index, const char *, words)
{
    GPUC_EXPECT_STREQ(*param, "zero");
}

static void added_body(const void *data, void *self)
{
    GPUC_EXPECT(data == words && !self);
}

GPUC_ADD_TESTS(added)
{
    char name[] = "at_run_time";
    const gpuc_test test = gpuc_test_of("added", name, added_body, words);
    gpuc_add_test(&test);
    name[0] = '?';
}
