// Methods that pose Coulomb's law as a sequence of convex problems, and solve those by sweeps.
#include "Nonsmooth/solvers/friction/detail/GaussSeidel.h"

namespace carom {
namespace {

using detail::Local;
using detail::OneContact;

template <int D> class ConvexSequence {
public:
    explicit ConvexSequence(detail::ScaledContacts<D>& contacts)
        : x(contacts.best()), contacts_(contacts), sweeps_(contacts) {}

    /// The next problem will differ, so this one is solved only until the change falls tenfold.
    template <class Solve> void solveRoughly(const Solve& solve) {
        Real first = 0;
        for (int done = 0; done < 100 && contacts_.monitor().next(); ++done) {
            const Real change = sweeps_.sweep(x, solve);
            if (done == 0) moved_ += first = change;
            if (!(change > 0.1 * first)) break;
        }
    }

    /// Ends an outer iteration. False if there will be no other.
    bool offer() {
        contacts_.velocities(x, y);
        const bool isFinite = contacts_.offer(x, y) < Unbounded;
        return isFinite && std::exchange(moved_, 0) > 0 && contacts_.monitor().running();
    }

    DenseVector x, y;

private:
    detail::ScaledContacts<D>& contacts_;
    detail::GaussSeidel<D> sweeps_;
    Real moved_ = 1;
};

} // namespace

SolveReport solvePanagiotopoulos(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::solveScaled(problem, options, []<int D>(detail::ScaledContacts<D>& contacts) {
        for (ConvexSequence<D> sequence(contacts); sequence.offer();) {
            sequence.solveRoughly(
                [](int, const OneContact<D>& one, const Local<D>& x, const Local<D>& y) {
                    return detail::withNormal(one.projectNormal(x, y), x);
                });
            sequence.solveRoughly(
                [](int, const OneContact<D>& one, const Local<D>& x, const Local<D>& y) {
                    return one.projectTangent(x, y, x[0], std::max(x[0], 0.0));
                });
        }
    });
}

SolveReport solveTresca(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::solveScaled(problem, options, []<int D>(detail::ScaledContacts<D>& contacts) {
        for (ConvexSequence<D> sequence(contacts); sequence.offer();) {
            const DenseVector thresholds = sequence.x.cwiseMax(0);
            sequence.solveRoughly(
                [&](int c, const OneContact<D>& one, const Local<D>& x, const Local<D>& y) {
                    return one.projectTangent(x, y, one.projectNormal(x, y), thresholds[D * c]);
                });
        }
    });
}

SolveReport solveConeFixedPoint(const FrictionProblem& problem, const SolveOptions& options) {
    return detail::solveScaled(problem, options, []<int D>(detail::ScaledContacts<D>& contacts) {
        DenseVector slips(contacts.count());
        for (ConvexSequence<D> sequence(contacts); sequence.offer();) {
            for (int c = 0; c < contacts.count(); ++c)
                slips[c] = detail::tangentNorm<D>(detail::at<D>(sequence.y, c));
            sequence.solveRoughly(
                [&](int c, const OneContact<D>& one, const Local<D>& x, const Local<D>& y) {
                    return one.projectConvex(x, detail::withNormal(y[0] + slips[c], y));
                });
        }
    });
}

} // namespace carom
