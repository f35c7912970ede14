// Trial division: most numbers are done after a few rounds, and the primes take hundreds.
// global: 65536
// args: u32[65536]=<4000000 u32[65536]=out

kernel void run(global const uint *numbers, global uint *factors) {
    uint n = numbers[get_global_id(0)] | 1, divisor = 3;
    while (divisor * divisor <= n && n % divisor)
        divisor += 2;
    factors[get_global_id(0)] = divisor;
}
