#include "src/verify/layout.h"

void gpuc_add_axis(gpuc_layout *layout, int64_t size, int64_t stride)
{
    layout->sizes[layout->rank] = size;
    layout->strides[layout->rank++] = stride;
}

int64_t gpuc_place_in(const gpuc_layout *layout, int64_t index)
{
    int64_t place = layout->start;
    for (size_t axis = layout->rank - 1; axis > 0; index /= layout->sizes[axis--])
        place += index % layout->sizes[axis] * layout->strides[axis];
    return place + index * layout->strides[0];
}

int64_t gpuc_run_in(const gpuc_layout *layout, size_t size)
{
    int64_t run = 1;
    for (size_t axis = layout->rank; axis-- > 0; run *= layout->sizes[axis])
        if (layout->sizes[axis] > 1 && layout->strides[axis] != run * (int64_t)size) break;
    return run;
}

int64_t gpuc_count_in(const gpuc_layout *layout)
{
    int64_t count = 1;
    for (size_t axis = 0; axis < layout->rank; axis++)
        count *= layout->sizes[axis];
    return count;
}

void gpuc_put_coordinates(gpuc_text *to, const int64_t *coordinates, size_t rank)
{
    for (size_t axis = 0; axis < rank; axis++)
        gpuc_text_printf(to, "%s%lld", axis ? ", " : "[", (long long)coordinates[axis]);
    gpuc_text_put(to, "]");
}
