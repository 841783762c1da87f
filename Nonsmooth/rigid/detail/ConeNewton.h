// Solves an island by an augmented Lagrangian, with Newton's method on the speeds. Unlike a sweep,
// it carries an impulse through a tall stack, or from a heavy body through light ones, at once.
//
// With de Saxce's shift s = mu |y_T| held fixed, Coulomb's law is that of a convex cone K. For
// anchors a and stiffnesses rho, the speeds then minimize
//
//     |w|^2 / 2 + sum |p|^2 / (2 rho),    p = the projection on K of a - rho (y + s n),
//
// whose Hessian is positive definite however redundant the contacts are. After each minimum, a
// becomes p and s is renewed. The fixed point obeys Coulomb's law itself, for any rho (de Saxce and
// Feng 1998; Lee, Lee and Lee 2025).
#pragma once

#include "Nonsmooth/rigid/detail/BandCholesky.h"
#include "Nonsmooth/rigid/detail/ContactIslands.h"

namespace carom::detail {

class ConeNewton {
public:
    /// Starts from the task's impulses and w, and leaves the best that it finds. Returns their
    /// error. It leaves them as they are if the matrix would not fit in MostEntries.
    Real solve(const IslandTask& task, const ContactIslands& islands, Real goal, Real bearable);

    static constexpr std::ptrdiff_t MostEntries = 30'000'000;

private:
    enum class Zone : unsigned char { Open, Sliding, Sticking };
    struct Term {
        Vec3 anchor, y, direction, impulse; // y goes along `direction` in a Newton step.
        Real softness;                      // The stiffness is the weight over this.
        Real stiffness, shift, friction;
        Zone zone, factoredZone;
        Vec2 slip;   // Where it slides: the unit direction of its friction,
        Real spread; // and how that follows a push across it.

        void project(Real step);
        Vec3 applyDerivative(const Vec3& x) const;
    };

    bool layOut(const IslandTask& task, const ContactIslands& islands);
    Real iterate(const IslandTask& task, Real goal, Real bearable);
    void minimize(const IslandTask& task, bool mustFactor);
    Real calcGradient(const IslandTask& task);
    void factor(const IslandTask& task);
    void addToHessian(const IslandTask& task, int index);
    void findDirection(const IslandTask& task);
    Real searchLine(Real alongW, Real length, Real firstSlope);

    std::vector<Term> terms_;
    std::vector<Vec3> best_;
    std::vector<int> firstRows_, ends_;           // By node.
    std::vector<Real> w_, gradient_, direction_;  // Laid out as w.
    std::vector<Real> packed_, weighted_;
    BandCholesky hessian_;
};

} // namespace carom::detail
