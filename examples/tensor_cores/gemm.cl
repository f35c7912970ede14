// C = A B for row-major matrices: A and B of halves, C of floats. A group of 128 makes a block of 128 x 128, so the
// sizes must be multiples of 128.
//
// The built-in function wants eight rows of one column of its first matrix from each work-item, and a whole column of
// its second. Those are neighbours in memory if it is given the transposes, and so makes the transpose of B' A'.

// A group multiplies a slab at a time: DEPTH columns of its rows of A, and as many rows of its columns of B.
enum { BLOCK = 128, DEPTH = 32, GROUP = 128, LANES = 16 };
// A sub-group's part of the block, in products of 16 rows by 8 columns.
enum { DOWN = 2, ACROSS = 8 };
// Halves move in chunks of eight. A spare chunk in each row spreads a column over the banks of local memory.
enum { CHUNK = 8, A_CHUNKS = DEPTH / CHUNK, B_CHUNKS = BLOCK / CHUNK, SHARE = BLOCK * A_CHUNKS / GROUP };

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

typedef struct {
    int4 a[BLOCK][A_CHUNKS + 1], b[DEPTH][B_CHUNKS + 1];
} slab;

typedef struct {
    int4 a[SHARE], b[SHARE];
} share;

void fetch(share *next, global const int4 *a, global const int4 *b, int n, int k) {
    EACH(i, SHARE) {
        uint chunk = i * GROUP + get_local_id(0);
        next->a[i] = a[chunk / A_CHUNKS * (k / CHUNK) + chunk % A_CHUNKS];
        next->b[i] = b[chunk / B_CHUNKS * (n / CHUNK) + chunk % B_CHUNKS];
    }
}

void put(local slab *near, const share *next) {
    EACH(i, SHARE) {
        uint chunk = i * GROUP + get_local_id(0);
        near->a[chunk / A_CHUNKS][chunk % A_CHUNKS] = next->a[i];
        near->b[chunk / B_CHUNKS][chunk % B_CHUNKS] = next->b[i];
    }
}

void accumulate(float8 sums[DOWN][ACROSS], local const slab *near, int row, int chunk) {
    EACH(step, DEPTH / LANES) {
        short8 of_b[ACROSS];
        EACH(x, ACROSS) {
            of_b[x] = as_short8(near->b[step * LANES + get_sub_group_local_id()][chunk + x]);
        }
        EACH(y, DOWN) {
            local const int4 *of_a = &near->a[row + y * LANES][2 * step];
            EACH(x, ACROSS) {
                sums[y][x] = intel_sub_group_f16_f16_matrix_mad_k16(of_b[x], (int8)(of_a[0], of_a[1]), sums[y][x]);
            }
        }
    }
}

__attribute__((reqd_work_group_size(GROUP, 1, 1), intel_reqd_sub_group_size(LANES))) kernel void
gemm(global const int4 *a, global const int4 *b, global float8 *c, int n, int k) {
    local slab slabs[2];
    a += get_group_id(1) * BLOCK * (k / CHUNK);
    b += get_group_id(0) * B_CHUNKS;
    c += get_group_id(1) * BLOCK * (n / CHUNK) + get_group_id(0) * B_CHUNKS;
    int row = get_sub_group_id() / (B_CHUNKS / ACROSS) * DOWN * LANES + get_sub_group_local_id();
    int chunk = get_sub_group_id() % (B_CHUNKS / ACROSS) * ACROSS;

    float8 sums[DOWN][ACROSS] = {0};
    share next;
    fetch(&next, a, b, n, k);
    // The next slab is on its way while this one is multiplied.
    for (int i = 0; i < k / DEPTH; i++) {
        put(&slabs[i % 2], &next);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i + 1 < k / DEPTH) {
            a += A_CHUNKS;
            b += DEPTH * (n / CHUNK);
            fetch(&next, a, b, n, k);
        }
        accumulate(sums, &slabs[i % 2], row, chunk);
    }
    EACH(y, DOWN) {
        EACH(x, ACROSS) {
            c[(row + y * LANES) * (n / CHUNK) + chunk + x] = sums[y][x];
        }
    }
}
