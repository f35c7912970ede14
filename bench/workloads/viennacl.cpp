// Times one operation of ViennaCL on one backend, and checks it: `viennacl cg|product|dot own|opencl`.
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#define VIENNACL_WITH_OPENMP

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/vector.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

using numbers = std::vector<double>;
using sparse_rows = std::vector<std::map<unsigned, double>>;

const unsigned SIDE = 512, UNKNOWNS = SIDE * SIDE, DOT_LENGTH = 1 << 22, ITERATIONS = 30;
const double TIMING_SECONDS = 0.7, TOLERANCE = 1e-6;

// Five points on a square grid, with a diagonal so heavy that the iterations are enough.
sparse_rows stencil() {
    sparse_rows rows(UNKNOWNS);
    for (unsigned i = 0; i < UNKNOWNS; i++) {
        rows[i][i] = 5;
        if (i % SIDE)
            rows[i][i - 1] = rows[i - 1][i] = -1;
        if (i >= SIDE)
            rows[i][i - SIDE] = rows[i - SIDE][i] = -1;
    }
    return rows;
}

numbers waves(unsigned length) {
    numbers values(length);
    for (unsigned i = 0; i < length; i++)
        values[i] = std::sin(1e-3 * i * i);
    return values;
}

numbers plain_product(const sparse_rows &rows, const numbers &factor) {
    numbers product(rows.size());
    for (size_t i = 0; i < rows.size(); i++)
        for (const auto &[column, value] : rows[i])
            product[i] += value * factor[column];
    return product;
}

viennacl::vector<double> placed(const numbers &values, const viennacl::context &backend) {
    viennacl::vector<double> vector(values.size(), backend);
    viennacl::fast_copy(values, vector);
    return vector;
}

bool agrees(const viennacl::vector<double> &vector, const numbers &expected) {
    numbers actual(vector.size());
    viennacl::fast_copy(vector, actual);
    auto is_near = [](double one, double other) { return std::abs(one - other) <= TOLERANCE; };
    return std::equal(actual.begin(), actual.end(), expected.begin(), is_near);
}

void print_best_time(const std::function<void()> &work) {
    using clock = std::chrono::steady_clock;
    work();
    double best = INFINITY;
    for (double total = 0; total < TIMING_SECONDS;) {
        auto start = clock::now();
        work();
        double seconds = std::chrono::duration<double>(clock::now() - start).count();
        best = std::min(best, seconds);
        total += seconds;
    }
    std::printf("seconds = %g\n", best);
}

bool time_dot(const viennacl::context &backend) {
    numbers values = waves(DOT_LENGTH);
    viennacl::vector<double> left = placed(values, backend), right = placed(values, backend);
    double actual = 0, expected = 0;
    print_best_time([&] { actual = viennacl::linalg::inner_prod(left, right); });
    for (double value : values)
        expected += value * value;
    return std::abs(actual - expected) <= TOLERANCE * expected;
}

bool time_sparse(const viennacl::context &backend, bool solves) {
    sparse_rows rows = stencil();
    viennacl::compressed_matrix<double> matrix(backend);
    viennacl::copy(rows, matrix);
    numbers factor = waves(UNKNOWNS), product = plain_product(rows, factor);
    viennacl::vector<double> input = placed(solves ? product : factor, backend), output(UNKNOWNS, backend);
    print_best_time([&] {
        if (solves)
            output = viennacl::linalg::solve(matrix, input, viennacl::linalg::cg_tag(0, ITERATIONS));
        else
            output = viennacl::linalg::prod(matrix, input);
        if (backend.memory_type() == viennacl::OPENCL_MEMORY)
            viennacl::backend::finish();
    });
    return agrees(output, solves ? factor : product);
}

} // namespace

int main(int count, char **arguments) {
    if (count != 3) {
        std::fputs("usage: viennacl cg|product|dot own|opencl\n", stderr);
        return 2;
    }
    std::string operation = arguments[1];
    viennacl::context backend(std::string(arguments[2]) == "own" ? viennacl::MAIN_MEMORY : viennacl::OPENCL_MEMORY);
    if (operation == "dot" ? time_dot(backend) : time_sparse(backend, operation == "cg"))
        return 0;
    std::fputs("the result is wrong\n", stderr);
    return 1;
}
