/* As much of CUDA's runtime as keeps a last error. */
int cudaSetDevice(int device);
int cudaGetLastError(void);

static _Thread_local int last_error;

int cudaSetDevice(int device)
{
    return device == 0 ? 0 : (last_error = 101);
}

int cudaGetLastError(void)
{
    const int error = last_error;
    last_error = 0;
    return error;
}
