// The loops over nodes, written once for the CPU and for CUDA. A kernel does one item, only
// gathers, and returns that item's term of a sum. This header is C++17, and needs no other of
// Carom's.
#pragma once

#include <cstddef>
#include <cstring>
#include <variant>

#ifdef __CUDACC__
#define CAROM_KERNEL __host__ __device__ __forceinline__
#else
#define CAROM_KERNEL [[gnu::always_inline]] inline
#endif

namespace carom::detail::kernels {

/// A processor reads a column as one vector, and so up to this many numbers past the last block.
inline constexpr int Padding = 8;

/// A sum of the products of blocks, stored by columns, with vectors.
template <class T, int Rows> class Lanes {
public:
    CAROM_KERNEL T operator[](int row) const { return sum_[row]; }

    template <int Columns> CAROM_KERNEL void addProduct(const T* block, const T* x) {
#ifdef __CUDACC__
        for (int c = 0; c < Columns; ++c)
            for (int r = 0; r < Rows; ++r) sum_[r] += block[c * Rows + r] * x[c];
#else
        Pack column, part{};
#pragma GCC unroll 6
        for (int c = 0; c < Columns; ++c) {
            std::memcpy(&column, block + c * Rows, sizeof column);
            part += column * x[c];
        }
        sum_ += part;
#endif
    }

private:
#ifdef __CUDACC__
    using Pack = T[Rows];
#else
    using Pack[[gnu::vector_size((Rows <= 4 ? 4 : 8) * sizeof(T))]] = T;
#endif
    Pack sum_{};
};

/// Compressed rows of blocks. With no starts it is zero.
template <class T, int Rows, int Columns> struct BlockRows {
    const int* starts = nullptr;
    const int* columns = nullptr;
    const T* values = nullptr;

    CAROM_KERNEL void addProduct(int row, const T* x, Lanes<T, Rows>& sum) const {
        if (!starts) return;
        for (int k = starts[row], end = starts[row + 1]; k < end; ++k)
            sum.template addProduct<Columns>(values + std::ptrdiff_t(k) * Rows * Columns,
                                             x + std::ptrdiff_t(columns[k]) * Columns);
    }
};

/// y = K x, which sums x'y. With f it is y = f - K x, which sums y'y. With a list of nodes, y has
/// only theirs.
struct StiffnessProduct {
    BlockRows<double, 3, 3> K;
    const double* x;
    double* y;
    const double* f = nullptr;
    const int* nodes = nullptr;

    CAROM_KERNEL double operator()(int item) const {
        const int node = nodes ? nodes[item] : item;
        Lanes<double, 3> product;
        K.addProduct(node, x, product);
        double sum = 0;
        for (int r = 0; r < 3; ++r) {
            const double value = f ? f[3 * node + r] - product[r] : product[r];
            y[3 * item + r] = value;
            sum += value * (f ? value : x[3 * node + r]);
        }
        return sum;
    }
};

/// out = keep x + weight inverse(D) (b - (A + S) x), which sums out'out. A null b or x is zero, and
/// a null inverse is the identity.
template <int N> struct Relax {
    BlockRows<float, N, N> A, S;
    const float* inverses;
    const float* b;
    const float* x;
    float* out;
    float keep, weight;

    CAROM_KERNEL double operator()(int node) const {
        Lanes<float, N> product, change;
        if (x) {
            A.addProduct(node, x, product);
            S.addProduct(node, x, product);
        }
        float defect[N], sum = 0; // NOLINT(modernize-avoid-c-arrays): a device has no std::array.
        for (int r = 0; r < N; ++r) defect[r] = (b ? b[N * node + r] : 0) - product[r];
        if (inverses)
            change.template addProduct<N>(inverses + std::ptrdiff_t(node) * N * N, defect);
        for (int r = 0; r < N; ++r) {
            const float value =
                (x ? keep * x[N * node + r] : 0) + weight * (inverses ? change[r] : defect[r]);
            out[N * node + r] = value;
            sum += value * value;
        }
        return sum;
    }
};

/// y = M x, or y += M x.
template <int Rows, int Columns> struct Transfer {
    BlockRows<float, Rows, Columns> M;
    const float* x;
    float* y;
    bool adds;

    CAROM_KERNEL double operator()(int node) const {
        Lanes<float, Rows> product;
        M.addProduct(node, x, product);
        for (int r = 0; r < Rows; ++r)
            y[Rows * node + r] = (adds ? y[Rows * node + r] : 0) + product[r];
        return 0;
    }
};

template <class From, class To> struct Convert {
    const From* x;
    double factor;
    To* y;

    CAROM_KERNEL double operator()(int i) const {
        y[i] = static_cast<To>(factor * x[i]);
        return 0;
    }
};

/// y = a x + b y, which sums y'y.
struct Combine {
    double a;
    const double* x;
    double b;
    double* y;

    CAROM_KERNEL double operator()(int i) const {
        const double value = a * x[i] + b * y[i];
        y[i] = value;
        return value * value;
    }
};

struct Dot {
    const double* x;
    const double* y;

    CAROM_KERNEL double operator()(int i) const { return x[i] * y[i]; }
};

/// Copies between a vector and its entries at some nodes.
struct Exchange {
    const int* nodes;
    double* whole;
    double* part;
    bool gathers;

    CAROM_KERNEL double operator()(int i) const {
        double& entry = whole[3 * nodes[i / 3] + i % 3];
        if (gathers) part[i] = entry;
        else entry = part[i];
        return 0;
    }
};

using Kernel = std::variant<StiffnessProduct, Relax<3>, Relax<6>, Transfer<3, 6>, Transfer<6, 3>,
                            Transfer<6, 6>, Convert<double, float>, Convert<float, double>, Combine,
                            Dot, Exchange>;

} // namespace carom::detail::kernels
