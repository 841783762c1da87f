// Time-stepping schemes. They take steps of a fixed size, within which contacts give impulses, and
// so pass through any number of impacts. See docs/nonsmooth.md for the choice among them.
#pragma once

#include "Nonsmooth/laws/NonSmoothLaw.h"
#include "Nonsmooth/path/ImpulseSolverOptions.h"
#include "Simmath/integrators/Integrator.h"

namespace carom {

namespace detail {
class Scheme;
} // namespace detail

/// Replaces the kind of restitution that the laws have.
enum class Restitution : unsigned char { AsGiven, Newton, Poisson, None };

struct SchemeOptions {
    // For Moreau-Jean and Euler-Moreau alone.
    Real theta = 0.5; ///< From 0, explicit, to 1, which damps. Only 0.5 keeps energy, and is of
                      ///< second order.
    Real gamma = 0.5; ///< A contact acts if it would be closed this share of a step ahead.
    Real newtonTolerance =
        1e-10; ///< Of the change in the speeds of a nonlinear model, relative to them.
    int maxNewtonIterations = 50;
    /// Takes the forces at the start of the step, without iterating. That is of first order, and
    /// needs a step shorter than the periods of the model's springs.
    bool hasExplicitForces = false;
    /// Before each step, so many rounds of impacts in which only the contacts that approach take
    /// part. These pass an impact along a row of touching bodies, as in Newton's cradle.
    int sequentialImpacts = 0;

    /// After each step, removes overlap without adding kinetic energy. Not for Schatzman-Paoli.
    bool correctsPositions = false;
    Real contactMargin =
        1e-10; ///< A gap within this is closed, in units of the System's length scale.
    Restitution restitution = Restitution::AsGiven;
    ContactSpeeds speeds = {};
    ImpulseSolverOptions solver = {};
};

/// The constraint tolerance of these starts at 1e-9, and the accuracy has no effect.
class SchemeIntegrator : public Integrator {
public:
    const SchemeOptions& getOptions() const;
    void setOptions(const SchemeOptions& options);

protected:
    SchemeIntegrator(const System& system, std::unique_ptr<detail::Scheme> scheme, Real stepSize,
                     const SchemeOptions& options);
};

/// The theta method, with the laws on the speeds at the end of the step (Moreau 1988; Jean 1999).
class MoreauJeanIntegrator : public SchemeIntegrator {
public:
    MoreauJeanIntegrator(const System& system, Real stepSize, const SchemeOptions& options = {});
};

/// The same method, under its name for first-order systems. Either runs a model of both kinds.
class EulerMoreauIntegrator : public SchemeIntegrator {
public:
    EulerMoreauIntegrator(const System& system, Real stepSize, const SchemeOptions& options = {});
};

/// Central differences, with the laws on the positions (Paoli and Schatzman 2002).
class SchatzmanPaoliIntegrator : public SchemeIntegrator {
public:
    SchatzmanPaoliIntegrator(const System& system, Real stepSize,
                             const SchemeOptions& options = {});
};

/// Forces in lasting contacts and impulses in impacts, of second order between those (Schindler and
/// Acary 2014).
class D1MinusLinearIntegrator : public SchemeIntegrator {
public:
    D1MinusLinearIntegrator(const System& system, Real stepSize, const SchemeOptions& options = {});
};

} // namespace carom
