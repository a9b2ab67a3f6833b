global int counter = 5;
global float weights[3] = {0.5f, 1.5f, 2.5f};
global int cells[1000];

kernel void bump(int by) { counter += by; }

kernel void report(global int *out) { *out = counter + (int)(2 * weights[2]); }

kernel void double_cells(void) { cells[get_global_id(0)] *= 2; }
