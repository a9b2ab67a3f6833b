// Each spelling of a barrier once, and shared arrays of each scope.
__shared__ double common[10];
__shared__ int other[7];

__device__ __noinline__ void meet()
{
    __syncthreads();
}

extern "C" __global__ void __launch_bounds__(1024) spellings(int *out)
{
    __shared__ short own[3][5];
    extern __shared__ int sized[];
    own[threadIdx.y][threadIdx.x] = sized[threadIdx.x] + common[threadIdx.x];
    meet();
    __syncwarp();
    out[0] = __syncthreads_count(out[1]);
    asm volatile("barrier.sync 1, 64;");
    asm volatile("{ .reg .pred p; setp.eq.s32 p, %0, 0; @p bar.cta.sync 2; }" ::"r"(out[2]));
    asm volatile("barrier.cluster.wait;");
    asm volatile("{ .reg .pred p; bar: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra bar; }" ::"r"(out[3]));
    out[4] = own[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void second(int *out)
{
    other[threadIdx.x] = common[threadIdx.y];
    *out = other[*out];
}

extern "C" __global__ void third(int *out)
{
    other[threadIdx.x] = 1;
    *out = other[*out];
}
