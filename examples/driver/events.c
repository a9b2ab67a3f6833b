/* Events, wait lists and callbacks. */
#include "suite.h"

#include <stdatomic.h>
#include <time.h>

/* A launch that waits behind a user event. */
GPUC_FIXTURE(gated)
{
    gpuc_buffer *values;
    cl_event gate, done;
};

static cl_int state_of(cl_event event)
{
    cl_int state = CL_COMPLETE;
    GPUC_EXPECT_ERROR(CL(GetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL),
                      CL_SUCCESS);
    return state;
}

/* Else a test that fails early would leave the queue blocked. */
static void open_if_shut(void *gate)
{
    if (state_of(gate) > CL_COMPLETE) GPUC_CALL(CL(SetUserEventStatus)(gate, CL_COMPLETE));
}

GPUC_SETUP(gated)
{
    GPUC_NEEDS_BACKEND("opencl");
    const size_t items = 64;
    self->values = GPUC_BUFFER(int, items);
    GPUC_FILL(self->values, i, i);
    gpuc_kernel *add = GPUC_KERNEL(increment, "add");
    GPUC_SET_ARGUMENTS(add, self->values, 5);
    CREATE(event, gate, CreateUserEvent, CONTEXT);
    gpuc_defer(open_if_shut, self->gate = gate);
    GPUC_CALL(CL(EnqueueNDRangeKernel)(QUEUE, gpuc_native_kernel(add), 1, NULL, &items, NULL, 1, &gate,
                                       &self->done));
    gpuc_defer(release_event, self->done);
    GPUC_CALL(CL(Flush)(QUEUE));
}

GPUC_TEST_F(gated, launch_waits_for_its_event)
{
    /* The same launch in another queue shows that the first has had time to run. */
    gpuc_queue *first = gpuc_current_queue();
    gpuc_use_queue(gpuc_new_queue());
    const size_t items = 64;
    CREATE(mem, other, CreateBuffer, CONTEXT, CL_MEM_READ_WRITE, items * sizeof(int), NULL);
    GPUC_LAUNCH(GPUC_KERNEL(increment, "add"), gpuc_1d(items), gpuc_native_arg(other), 0);
    GPUC_CALL(CL(Finish)(QUEUE));
    GPUC_EXPECT_GE(state_of(self->done), CL_SUBMITTED);

    gpuc_use_queue(first);
    GPUC_CALL(CL(SetUserEventStatus)(self->gate, CL_COMPLETE));
    GPUC_EXPECT_EACH(self->values, i, i + 5);
    GPUC_EXPECT_EQ(state_of(self->done), CL_COMPLETE);
}

static atomic_int callbacks;

/* A check may be made on the driver's own thread. */
static void CL_CALLBACK on_completion(cl_event event, cl_int state, void *data)
{
    (void)event;
    GPUC_EXPECT_EQ(state, CL_COMPLETE);
    GPUC_EXPECT(data == &callbacks);
    callbacks++;
}

GPUC_TEST_F(gated, callback_fires_once_on_completion)
{
    callbacks = 0;
    GPUC_CALL(CL(SetEventCallback)(self->done, CL_COMPLETE, on_completion, &callbacks));
    const int callbacks_while_gated = callbacks;
    GPUC_EXPECT_EQ(callbacks_while_gated, 0);
    GPUC_CALL(CL(SetUserEventStatus)(self->gate, CL_COMPLETE));
    GPUC_EXPECT_EACH(self->values, i, i + 5);
    /* No call waits for a callback. */
    for (const time_t start = time(NULL); callbacks == 0 && time(NULL) - start < 4;) {
    }
    const int callbacks_fired = callbacks;
    GPUC_EXPECT_EQ(callbacks_fired, 1);
}

GPUC_TEST_F(gated, user_event_is_set_only_once)
{
    GPUC_CALL(CL(SetUserEventStatus)(self->gate, CL_COMPLETE));
    GPUC_EXPECT_ERROR(CL(SetUserEventStatus)(self->gate, CL_COMPLETE), CL_INVALID_OPERATION);
}
