#include "Nonsmooth/solvers/friction/detail/GaussSeidel.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

namespace carom {
namespace detail {

template <int D>
GaussSeidel<D>::GaussSeidel(ScaledContacts<D>& contacts, Real relaxation) : contacts_(contacts) {
    locals_.reserve(contacts.count());
    for (int c = 0; c < contacts.count(); ++c)
        locals_.emplace_back(contacts.block(contacts.diagonalNumber(c)),
                             contacts.nominalDiagonal(c), relaxation);
}

template <int D> Real GaussSeidel<D>::sweepWith(LocalSolver local, DenseVector& x) const {
    using Contact = OneContact<D>;
    using Vector = Local<D>;
    if (local == LocalSolver::Exact)
        return sweep(x, [](int, const Contact& contact, const Vector& own, const Vector& y) {
            return contact.solveExactly(own, y);
        });
    const auto solve = local == LocalSolver::Newton       ? &Contact::iterateNewton
                       : local == LocalSolver::Projection ? &Contact::project
                                                          : &Contact::iterateProjection;
    return sweep(x, [solve](int, const Contact& contact, const Vector& own, const Vector& y) {
        return (contact.*solve)(own, y);
    });
}

template <int D>
Real GaussSeidel<D>::run(DenseVector& x, int sweeps, LocalSolver local, bool mixing) {
    Monitor& monitor = contacts_.monitor();
    Real change = 0;
    for (int done = 1; done <= sweeps && monitor.next(); ++done) {
        image_ = x;
        change = sweepWith(local, image_);
        const bool isLast = done == sweeps || !(change > 0 && change < Unbounded);
        // Measuring the error costs as much as a sweep, so it waits until the change promises
        // success.
        if (errorPerChange_ * change < 2 * monitor.options().tolerance)
            errorPerChange_ = contacts_.submit(image_) / change;
        else if (isLast || done % 16 == 0 || monitor.iterations() <= 2 ||
                 monitor.iterations() == monitor.options().maxIterations)
            errorPerChange_ = contacts_.offer(image_) / change;
        if (mixing && monitor.running() && change < Unbounded) anderson_.mix(x, image_);
        else x.swap(image_);
        if (isLast) break;
    }
    return change;
}

template class GaussSeidel<2>;
template class GaussSeidel<3>;

} // namespace detail

SolveReport solveNsgs(const FrictionProblem& problem, const SolveOptions& options,
                      const SweepOptions& sweeps) {
    detail::requireRelaxation(sweeps.relaxation);
    return detail::solveScaled(problem, options, [&](auto& contacts) {
        DenseVector x = contacts.best();
        detail::GaussSeidel(contacts, sweeps.relaxation)
            .run(x, options.maxIterations, sweeps.localSolver, sweeps.usesMixing);
        if (contacts.monitor().iterations() == options.maxIterations) contacts.monitor().next();
    });
}

} // namespace carom
