// The solver parameters of the analyses. Beside each is its name in a deck. docs/decks.md says
// more.
#pragma once

#include "SimTKcommon/values/Scalar.h"

namespace carom {

/// Param_Simulation.
struct SimulationSettings {
    Real constraintTolerance = 1e-10;      ///< constr_tol
    Real implicitEquationTolerance = 1e-5; ///< implicit_diff_tol
    Real convergenceRatio = 0.09;          ///< nr_converg_ratio
    bool coSimulates = false;              ///< acusolve_cosim
};

/// Param_Transient.
struct TransientSettings {
    enum class Method { Dstiff, Vstiff, Mstiff, Abam };

    Method method = Method::Dstiff;     ///< integrator_type
    Real tolerance = 1e-3;              ///< integr_tol
    Real maximumStep = 1e-3;            ///< h_max
    Real minimumStep = 1e-6;            ///< h_min
    Real maximumFirstStep = 1e-8;       ///< h0_max
    int maximumOrder = 12;              ///< max_order
    Real daeConstraintTolerance = 1e-5; ///< dae_constr_tol
    int daeIndex = 2;                   ///< dae_index
};

/// Param_Static.
struct StaticSettings {
    enum class Method {
        ForceImbalance,          ///< FIM_D
        ForceImbalanceAtOutputs, ///< FIM_S
        KineticEnergyAttrition,  ///< MKEAM
    };

    Method method = Method::ForceImbalance; ///< method
    int maximumIterations = 100;            ///< max_num_iter
    Real maximumError = 1e-4;               ///< max_error
    Real maximumImbalance = 1e-4;           ///< max_imbalance
    Real stability = 1e-10;                 ///< stability
    Real maximumKineticEnergy = 1e-5;       ///< max_ke_tol
    Real maximumChange = 1e-3;              ///< max_dq_tol
};

struct SolverSettings {
    SimulationSettings simulation = {};
    TransientSettings transient = {};
    StaticSettings statics = {};
};

} // namespace carom
