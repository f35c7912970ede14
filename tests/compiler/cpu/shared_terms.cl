// Each sum uses the last two, so an analysis that followed every path from the index would never end.
/* test
p, q = 1, 1
for k in range(40):
    p += q
    q += p
table = random(int32, 300)
out = zeros(300, int32)
run("fibonacci_index", 300, None, out, table, uint32(-q % 2**32), 1, 2)
expect(out, table)
*/
kernel void fibonacci_index(global int *out, global const int *table, uint start, int first, int end) {
    uint i = get_global_id(0), sum = 0;
    for (int round = first; round < end; round++) {
        uint p = round, q = first;
#pragma unroll
        for (int k = 0; k < 40; k++) {
            p += q;
            q += p;
        }
        sum += table[q + start + i];
    }
    out[i] = sum;
}
