// C++ for OpenCL: templates, lambdas, and a constructor at program scope.
/* test
for standard in "CLC++", "CLC++2021":
    build(f"-cl-std={standard}")
    # The constructor runs once, and with 36 the last group is short.
    for group, printed in (None, ["made 42"]), (36, []):
        out = zeros(100, int32)
        assert run("run", 100, group, out) == printed
        expect(out, arange(100) ** 2 + 3 * arange(100) + 42)
*/

/* clang-format off */
namespace shapes {
template <typename T> struct pair {
    T first, second;
    pair operator+(const pair &other) const { return {first + other.first, second + other.second}; }
};
}

struct answer {
    int value;
    answer(int half_of_it) : value(2 * half_of_it) { printf("made %d\n", value); }
};

global int seed = 21;
global answer constructed(seed);

kernel void run(global int *out) {
    int i = get_global_id(0);
    auto square = [&] { return i * i; };
    auto sum = shapes::pair<int>{square(), i} + shapes::pair<int>{constructed.value, 2 * i};
    out[i] = sum.first + sum.second;
}
