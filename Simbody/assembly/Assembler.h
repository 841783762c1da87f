// Finds coordinates that satisfy the constraints and, among those, best meet some goals.
#pragma once

#include "SimTKcommon/utilities/detail/Owned.h"
#include "Simbody/system/MultibodySystem.h"

namespace carom::detail {
struct AssemblerData;
} // namespace carom::detail

namespace SimTK::inline carom_abi {

class AssemblyCondition;
SimTK_DEFINE_UNIQUE_INDEX_TYPE(AssemblyConditionIndex);

/// It works on a State of its own, which uses Euler angles, and changes only q. The search is
/// local, so the q that it starts from chooses the branch. Coordinates that a lock or a Motion
/// prescribes stay as prescribed. Changing anything but the accuracies undoes initialize().
class Assembler {
public:
    SimTK_DEFINE_UNIQUE_LOCAL_INDEX_TYPE(Assembler, FreeQIndex)
        CAROM_DEFINE_EXCEPTION(AssembleFailed, Exception::Base);
    CAROM_DEFINE_EXCEPTION(TrackFailed, Exception::Base);

    /// The System must outlive it. It starts from the default State.
    explicit Assembler(const MultibodySystem& system);
    Assembler(const Assembler&) = delete;
    Assembler& operator=(const Assembler&) = delete;
    ~Assembler();

    /// How near q comes to the best. 0 selects 1e-3.
    Assembler& setAccuracy(Real accuracy = 0);
    /// The largest error allowed. 0 selects a tenth of the accuracy.
    Assembler& setErrorTolerance(Real tolerance = 0);
    Real getAccuracyInUse() const;
    Real getErrorToleranceInUse() const;
    void setUseRMSErrorNorm(bool use);
    bool isUsingRMSErrorNorm() const;
    void setForceNumericalGradient(bool force);
    void setForceNumericalJacobian(bool force);

    // A condition of infinite weight must hold, one of finite weight is a goal, and one of weight
    // zero is ignored. The System's constraints start with infinite weight.
    AssemblyConditionIndex adoptAssemblyError(AssemblyCondition* condition) {
        return adoptAssemblyGoal(condition, Infinity);
    }
    AssemblyConditionIndex adoptAssemblyGoal(AssemblyCondition* condition, Real weight = 1);
    AssemblyConditionIndex adoptAssemblyError(std::unique_ptr<AssemblyCondition> condition);
    AssemblyConditionIndex adoptAssemblyGoal(std::unique_ptr<AssemblyCondition> condition,
                                             Real weight = 1);
    Assembler& setAssemblyConditionWeight(AssemblyConditionIndex condition, Real weight);
    Real getAssemblyConditionWeight(AssemblyConditionIndex condition) const;
    Assembler& setSystemConstraintsWeight(Real weight) {
        return setAssemblyConditionWeight(AssemblyConditionIndex(0), weight);
    }
    Real getSystemConstraintsWeight() const {
        return getAssemblyConditionWeight(AssemblyConditionIndex(0));
    }

    void lockMobilizer(MobilizedBodyIndex body);
    /// Locks on its single coordinates remain.
    void unlockMobilizer(MobilizedBodyIndex body);
    void lockQ(MobilizedBodyIndex body, MobilizerQIndex which);
    void unlockQ(MobilizedBodyIndex body, MobilizerQIndex which);
    void restrictQ(MobilizedBodyIndex body, MobilizerQIndex which, Real lower, Real upper);
    void unrestrictQ(MobilizedBodyIndex body, MobilizerQIndex which) {
        restrictQ(body, which, -Infinity, Infinity);
    }
    /// It is called at the start, at each step towards the goals and at the end, and must outlive
    /// its use.
    void addReporter(const EventReporter& reporter);

    Assembler& setInternalState(const State& state);
    const State& getInternalState() const;
    /// Copies q, in the form that the State uses.
    void updateFromInternalState(State& state) const;
    void initialize() const;
    void initialize(const State& state) { setInternalState(state).initialize(); }
    void uninitialize() const;
    bool isInitialized() const;

    // These return the goal that they reach. If the errors cannot be brought within the tolerance
    // they throw, naming the conditions in conflict, and leave q as it was.
    Real assemble();
    Real assemble(State& state);
    /// For the next of a series of frames. A time that is not negative becomes the State's.
    Real track(Real frameTime = -1);
    Real calcCurrentGoal() const;
    Real calcCurrentErrorNorm() const;

    // The coordinates that it may change.
    int getNumFreeQs() const;
    QIndex getQIndexOfFreeQ(FreeQIndex index) const;
    /// An invalid index if it is not free.
    FreeQIndex getFreeQIndexOfQ(QIndex index) const;
    Vec2 getFreeQBounds(FreeQIndex index) const;

    int getNumGoalEvals() const;
    int getNumErrorEvals() const;
    int getNumGoalGradientEvals() const;
    int getNumErrorJacobianEvals() const;
    int getNumAssemblySteps() const;
    int getNumInitializations() const;
    void resetStats() const;

    const MultibodySystem& getMultibodySystem() const;
    const SimbodyMatterSubsystem& getMatterSubsystem() const {
        return getMultibodySystem().getMatterSubsystem();
    }

private:
    carom::detail::Owned<carom::detail::AssemblerData> data_;
};

/// Something that an Assembler is to satisfy, or to come near. Override calcErrors for the first,
/// and that or calcGoal for the second. Derivatives are by the free coordinates, and those that are
/// left out are found by differences. Each function returns 0 for success, and -1 if it is not
/// offered.
class AssemblyCondition {
public:
    explicit AssemblyCondition(const String& name) : name_(name) {}
    virtual ~AssemblyCondition() = default;

    virtual int initializeCondition() const { return 0; }
    virtual void uninitializeCondition() const {}
    virtual int calcErrors(const State&, Vector&) const { return -1; }
    virtual int calcErrorJacobian(const State&, Matrix&) const { return -1; }
    virtual int getNumErrors(const State& state) const;
    /// Defaults to the mean square of the errors.
    virtual int calcGoal(const State& state, Real& goal) const;
    virtual int calcGoalGradient(const State&, Vector&) const { return -1; }

    const char* getName() const { return name_.c_str(); }
    bool isInAssembler() const { return assembler_ != nullptr; }
    const Assembler& getAssembler() const;
    AssemblyConditionIndex getAssemblyConditionIndex() const { return index_; }

protected:
    int getNumFreeQs() const { return getAssembler().getNumFreeQs(); }
    QIndex getQIndexOfFreeQ(Assembler::FreeQIndex index) const {
        return getAssembler().getQIndexOfFreeQ(index);
    }
    Assembler::FreeQIndex getFreeQIndexOfQ(QIndex index) const {
        return getAssembler().getFreeQIndexOfQ(index);
    }
    const MultibodySystem& getMultibodySystem() const {
        return getAssembler().getMultibodySystem();
    }
    const SimbodyMatterSubsystem& getMatterSubsystem() const {
        return getAssembler().getMatterSubsystem();
    }
    // These two do nothing until it has been adopted.
    void initializeAssembler() const;
    void uninitializeAssembler() const;
    /// The derivatives by the free coordinates, from those along the speeds.
    Vector convertToFreeQs(const State& state, const Vector& bySpeed) const;

private:
    friend class Assembler;
    String name_;
    const Assembler* assembler_ = nullptr;
    AssemblyConditionIndex index_;
};

/// Asks one coordinate to have a value. As a goal it is half the square of the difference.
class QValue : public AssemblyCondition {
public:
    QValue(MobilizedBodyIndex body, MobilizerQIndex which, Real value);

    Real getValue() const { return value_; }
    void setValue(Real value);

    int calcErrors(const State& state, Vector& errors) const override;
    int calcErrorJacobian(const State& state, Matrix& J) const override;
    int calcGoal(const State& state, Real& goal) const override;
    int calcGoalGradient(const State& state, Vector& gradient) const override;

private:
    Real calcExcess(const State& state) const;
    Vector calcSlopes(const State& state) const;

    MobilizedBodyIndex body_;
    MobilizerQIndex which_;
    Real value_ = 0;
};

} // namespace SimTK::inline carom_abi
