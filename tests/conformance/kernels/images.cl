kernel void shift(read_only image2d_t from, sampler_t edge, write_only image2d_t to)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, edge, at + (int2)(1, 0)));
}

kernel void sample(read_only image2d_t from, sampler_t how, float x, float y, global float *out)
{
    vstore4(read_imagef(from, how, (float2)(x, y)), 0, out);
}

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void increment(read_only image2d_t from, write_only image2d_t to)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(to, at, read_imageui(from, nearest, at) + 1);
}
