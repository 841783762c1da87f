// Elastic bodies for the tests of solveElasticContact: lattices of bars, with planted solutions.
#pragma once

#include "tests/Nonsmooth/solvers/Support.h"

namespace carom::test {

/// A cube of nodes, shaken a little, with bars along the edges of six tetrahedra to each cell.
struct Truss {
    Truss(int side, unsigned seed, bool isHeld = true)
        : side(side), random(seed), nodes(side * side * side, 3) {
        const int count = static_cast<int>(nodes.rows());
        K = {3 * count, 3 * count};
        for (int i = 0; i < count; ++i)
            for (int axis = 0; axis < 3; ++axis) nodes(i, axis) = indexOf(i, axis) + 0.15 * draw();
        for (int i = 0; i < count; ++i) {
            for (int corner = 1; corner < 8; ++corner) addBar(i, corner);
            for (int axis = 0; isHeld && indexOf(i, 2) == 0 && axis < 3; ++axis)
                K.entries.emplace_back(3 * i + axis, 3 * i + axis, 1);
        }
    }

    Real draw() { return std::uniform_real_distribution<Real>(-1, 1)(random); }
    int indexOf(int node, int axis) const {
        return node / (axis == 0 ? 1 : axis == 1 ? side : side * side) % side;
    }

    void addBar(int from, int corner) {
        int to = from;
        for (int axis = 0, stride = 1; axis < 3; ++axis, stride *= side) {
            if ((corner >> axis & 1) == 0) continue;
            if (indexOf(from, axis) == side - 1) return;
            to += stride;
        }
        const Eigen::Vector3d along = (nodes.row(to) - nodes.row(from)).normalized();
        const Real stiffness = 2 + draw();
        for (const int a : {from, to})
            for (const int b : {from, to})
                for (int e = 0; e < 9; ++e)
                    K.entries.emplace_back(3 * a + e % 3, 3 * b + e / 3,
                                           (a == b ? 1 : -1) * stiffness *
                                               (along[e % 3] * along[e / 3]));
    }

    /// Rows of any length and direction join nodes of the top, and half of them carry a force. With
    /// `hasDependentRows`, a third are copies or sums of earlier ones.
    ElasticContactProblem plant(int rowCount, bool hasDependentRows, Real unit = 1) {
        const int size = K.rows, top = side * side;
        DenseMatrix C = DenseMatrix::Zero(rowCount, size);
        solution = DenseVector::NullaryExpr(size, [this] { return draw(); });
        forces.resize(rowCount);
        DenseVector gaps(rowCount);
        for (int row = 0; row < rowCount; ++row) {
            const Eigen::RowVector3d normal =
                std::exp(2 * draw()) * Eigen::RowVector3d{draw(), draw(), draw()};
            for (int k = 0; k < 4; ++k)
                C.row(row).segment<3>(size - 3 - 3 * ((row + k * k) % top)) +=
                    (k == 0 ? 1 : -0.3) * normal;
            gaps[row] = row % 2 == 0 ? 0 : 0.5 + 0.4 * draw();
            if (hasDependentRows && row % 6 == 4)
                C.row(row) = 3 * C.row(row - 2) + row % 4 * C.row(row - 4);
            forces[row] = gaps[row] == 0 ? (1.1 + draw()) / C.row(row).norm() / unit : 0;
        }
        const CsrMatrix stiffness = AnyMatrix(K).csr() / (unit * unit);
        solution *= unit;
        return {AnyMatrix(stiffness).blocks(3), stiffness * solution - C.transpose() * forces, C,
                C * solution - unit * gaps, nodes};
    }

    int side;
    std::mt19937 random;
    DenseMatrix nodes;
    TripletMatrix K;
    DenseVector solution, forces;
};

} // namespace carom::test
