/* C = alpha * A * B + beta * C for row-major halves, summed in floats. Each group makes one tile of C. */
kernel void gemm(int m, int n, int k, float alpha, global const half *a, int lda, global const half *b, int ldb,
                 float beta, global half *c, int ldc)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? vload_half(row * lda + first + x, a) : 0;
        b_tile[y][x] = first + y < k && column < n ? vload_half((first + y) * ldb + column, b) : 0;
        barrier(CLK_LOCAL_MEM_FENCE); /* the tiles are loaded */
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE); /* and used */
    }
    if (row < m && column < n) {
        const int at = row * ldc + column;
        vstore_half(alpha * sum + (beta == 0 ? 0 : beta * vload_half(at, c)), at, c);
    }
}
