#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "Simbody/cables/detail/Cable.h"

namespace carom::detail {

namespace {

class CableSet final : public Subsystem::Guts {
public:
    CableSet() : Guts("CableSubsystem", "1") {}

    std::deque<Cable> cables;

private:
    int realizeSubsystemTopologyImpl(State& state) const override {
        for (const Cable& cable : cables) cable.allocate(state);
        return 0;
    }
    /// A path that nobody asks about must still be followed, or it would lose its windings.
    int realizeSubsystemDynamicsImpl(const State& state) const override {
        for (const Cable& cable : cables) cable.route(state);
        return 0;
    }
    bool isIdleAtImpl(Stage stage) const override { return stage != Stage::Dynamics; }
    bool schedulesNothingImpl() const override { return true; }

    std::uint64_t hashStructureImpl() const override {
        std::uint64_t hash = 0;
        for (const Cable& cable : cables)
            for (const Cable::Fixture& fixture : cable.fixtures)
                hash = 31 * hash + (fixture.geometry.isEmptyHandle() ? 1 : 2);
        return hash;
    }
    void appendParametersImpl(std::vector<Real>& numbers) const override {
        for (const Cable& cable : cables)
            for (const auto& [body, X_BS, geometry, hint] : cable.fixtures) {
                numbers.push_back(body);
                const Vec3 size = geometry.isEmptyHandle() ? Vec3(0) : geometry.shape().size;
                for (const Vec3& part : {Vec3(X_BS.x()), Vec3(X_BS.y()), X_BS.p(), size})
                    numbers.insert(numbers.end(), &part[0], &part[0] + 3);
            }
    }

    int calcDecorativeGeometryAndAppendImpl(const State& state, Stage stage,
                                            Array_<DecorativeGeometry>& geometry) const override {
        for (const Cable& cable : cables) {
            if (stage == Stage::Topology && cable.matter().getShowDefaultGeometry())
                for (const int place : cable.obstacles) {
                    const Cable::Fixture& obstacle = cable.fixtures[place];
                    geometry.push_back(
                        obstacle.geometry.createDecorativeGeometry().setOpacity(0.4).placedOn(
                            obstacle.body, obstacle.X_BS));
                }
            if (stage != Stage::Position) continue;
            Vec3 last(NaN);
            cable.tracePath(state, [&](const Vec3& point) {
                if (last.isFinite())
                    geometry.push_back(
                        DecorativeLine(last, point).setColor(Purple).setLineThickness(3));
                last = point;
            });
        }
        return 0;
    }
};

} // namespace

Cable& addCable(CableSubsystem& cables) {
    auto& set = static_cast<CableSet&>(cables.updSubsystemGuts());
    set.invalidateSubsystemTopologyCache();
    return set.cables.emplace_back(set, cables.getNumCables());
}

} // namespace carom::detail

namespace SimTK::inline carom_abi {

using carom::detail::CableSet;

CableSubsystem::CableSubsystem(MultibodySystem& system) {
    adoptSubsystemGuts(std::make_unique<CableSet>());
    system.adoptSubsystem(*this);
}

bool CableSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() && dynamic_cast<const CableSet*>(&handle.getSubsystemGuts()) != nullptr;
}

int CableSubsystem::getNumCables() const {
    return static_cast<int>(static_cast<const CableSet&>(getSubsystemGuts()).cables.size());
}

const CableSpan& CableSubsystem::getCable(CableSpanIndex index) const {
    carom::detail::requireIndex("A cable", index, getNumCables());
    return static_cast<const CableSet&>(getSubsystemGuts()).cables[index].handle;
}

} // namespace SimTK::inline carom_abi
