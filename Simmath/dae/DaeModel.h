// The optional interface of a System whose equations can be had before they are solved:
//
//     qdot = N u,    M udot + ~G lambda = f,    zdot = g,    and constraints whose Jacobian is G.
#pragma once

#include "SimTKcommon/system/System.h"
#include "SimTKcommon/values/Matrix.h"
#include "Simmath/linear/SparseLu.h"

namespace carom {

/// All that follows from a State's stage Instance.
struct DaeStructure {
    /// The rates of a joint's coordinates depend on its own variables alone.
    struct Joint {
        int q, nq, u, nu;
    };
    std::vector<Joint> joints;
    std::vector<char> isFree; ///< By speed: do the forces decide its udot?

    // The constraint rows, in the order of the multipliers. Each count includes the one before.
    int positionRows = 0;
    int velocityRows = 0;
    int rows = 0;

    // Each speed, z and row belongs to a group. The equations of a group depend only on the
    // variables of its neighbours, of which it is one.
    std::vector<int> groupOfSpeed;
    std::vector<int> groupOfZ;
    std::vector<int> groupOfRow;
    std::vector<std::vector<int>> neighbors;
    bool zNeedsAccelerations = false; ///< Otherwise zdot is known at stage Dynamics.
};

/// The Guts of a System may implement this. A `stage` selects the rows that have an error there.
class DaeModel {
public:
    /// Throws, in the name of the caller, if the System has none.
    static const DaeModel& of(const System& system, const char* caller);

    virtual DaeStructure findStructure(const State& state) const = 0;
    /// Marks a basis of the rows of G. Needs stage Velocity.
    virtual void findIndependentRows(const State& state, std::vector<char>& marks) const = 0;
    virtual std::string describeRow(const State& state, int row) const = 0;

    /// Overwrites the udot of the speeds that are not free.
    virtual void prescribeUDot(const State& state, Vector& udot) const = 0;
    /// M udot - f. Needs stage Dynamics.
    virtual void calcUnbalancedForces(const State& state, const Vector& udot,
                                      Vector& forces) const = 0;
    /// Adds ~G times the multipliers, of which there is one for every row.
    virtual void addRowForces(const State& state, Stage stage, const Vector& multipliers,
                              Vector& forces) const = 0;
    virtual void calcUDotErrors(const State& state, const Vector& udot, Vector& errors) const = 0;

    // The entries among the free speeds. Their places and order follow from the structure.
    virtual void listMassEntries(const State& state, std::vector<SparseEntry>& entries) const = 0;
    virtual void listRowEntries(const State& state, Stage stage,
                                std::vector<SparseEntry>& entries) const = 0;

    /// The exact derivatives of udot, for a model that has them, and in which y is q and u with
    /// qdot = u. Otherwise it returns false, quickly. Needs stage Acceleration.
    virtual bool findAccelerationSlopes(const State& /*state*/, Matrix& /*byQ*/,
                                        Matrix& /*byU*/) const {
        return false;
    }

protected:
    ~DaeModel() = default;
};

} // namespace carom
