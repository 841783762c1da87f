#include "Nonsmooth/deformable/DeformableSubsystem.h"

#include "Nonsmooth/deformable/StaticProblem.h"
#include "Nonsmooth/deformable/detail/StaticSolve.h"
#include "Nonsmooth/multibody/detail/ContactSubsystem.h"
#include "SimTKcommon/errors/detail/Parameters.h"
#include "SimTKcommon/utilities/ProgressBar.h"
#include "Simmath/collision/detail/Manifold.h"

namespace carom {

using detail::Deformables;
using detail::failArgument;

namespace {

Deformables& updDeformables(DeformableSubsystem& handle) {
    return static_cast<Deformables&>(handle.updSubsystemGuts());
}

int checkedCarrier(const DeformableSubsystem& handle, const MobilizedBody& body) {
    if (!body.isInSameSubsystem(Deformables::of(handle).matter().getGround()))
        failArgument(
            "A DeformableSubsystem was given a body that is not in its System. Give one of "
            "that System's matter.");
    return body.getMobilizedBodyIndex();
}

} // namespace

DeformableSubsystem::DeformableSubsystem(MultibodySystem& system) {
    SimbodyMatterSubsystem& matter = system.updMatterSubsystem();
    if (detail::findGuts<Deformables>(system))
        failArgument("This System has a DeformableSubsystem already. Add all meshes to that one.");
    detail::ContactSubsystem& laws = detail::ContactSubsystem::of(matter);
    laws.reserveFor(Deformables::MethodName, "the meshes of the DeformableSubsystem");
    adoptSubsystemGuts(std::make_unique<Deformables>(system.getMatterSubsystem(), laws));
    system.addForceSubsystem(*this);
}

bool DeformableSubsystem::isInstanceOf(const Subsystem& handle) {
    return handle.hasGuts() &&
           dynamic_cast<const Deformables*>(&handle.getSubsystemGuts()) != nullptr;
}

ElasticBody DeformableSubsystem::addBody(TetrahedralMesh mesh, const ElasticMaterial& material,
                                         Elasticity elasticity) {
    const ElasticBodyIndex index(getNumBodies());
    std::string name = fmt::format("elastic body {}", int(index));
    detail::requireSound(material, name);
    detail::ElasticModel& model = updDeformables(*this).updModel();
    model.solids.push_back(
        {std::move(name), std::move(mesh), elasticity, model.nodeCount(), {material}});
    return getBody(index);
}

ObstacleIndex DeformableSubsystem::addObstacle(const MobilizedBody& body,
                                               const ContactGeometry& geometry,
                                               const Transform& X_BS) {
    const ObstacleIndex index(Deformables::of(*this).surfaces().obstacles.size());
    const int carrier = checkedCarrier(*this, body);
    const detail::Shape& shape = geometry.shape();
    if (!hasManifolds(shape))
        failArgument("Meshes cannot touch obstacle {}, a {}. Give a TriangleMesh in place of a "
                     "torus, and give a cylinder a half-length.",
                     int(index), nameOf(shape.type));
    if (!X_BS.isFinite())
        failArgument("The frame of obstacle {} has a NaN or an infinity. Give finite numbers.",
                     int(index));
    updDeformables(*this).updSurfaces().obstacles.push_back({carrier, geometry, X_BS});
    return index;
}

ObstacleIndex DeformableSubsystem::addHalfSpace(const MobilizedBody& body,
                                                const UnitVec3& outwardNormal, const Vec3& point) {
    return addObstacle(body, ContactGeometry::HalfSpace(),
                       Transform(Rotation(-outwardNormal, XAxis), point));
}

int DeformableSubsystem::checkedIndex(const ElasticBody& body) const {
    if (body.owner_ != &Deformables::of(*this))
        failArgument("A DeformableSubsystem was given an ElasticBody that is not its own. Give one "
                     "from its addBody.");
    return body.getIndex();
}

void DeformableSubsystem::setContact(const ElasticBody& first, const ElasticBody& second,
                                     ContactRule rule) {
    const int one = checkedIndex(first), other = checkedIndex(second);
    updDeformables(*this).updSurfaces().setRule(one, other, rule);
}

void DeformableSubsystem::setContact(const ElasticBody& first, ObstacleIndex second,
                                     ContactRule rule) {
    const int one = checkedIndex(first);
    detail::requireIndex("An obstacle", second,
                         std::ssize(Deformables::of(*this).surfaces().obstacles));
    updDeformables(*this).updSurfaces().setRule(one, detail::Surfaces::partyOfObstacle(second),
                                                rule);
}

int DeformableSubsystem::getNumBodies() const {
    return static_cast<int>(Deformables::of(*this).model().solids.size());
}

ElasticBody DeformableSubsystem::getBody(ElasticBodyIndex index) const {
    detail::requireIndex("An elastic body", index, getNumBodies());
    return {const_cast<Deformables&>(Deformables::of(*this)), index};
}

ElasticReport DeformableSubsystem::solveStatics(State& state, const ElasticOptions& options) const {
    detail::requireValid(options);
    getSystem().realize(state, Stage::Position);
    ProgressBar bar;
    ElasticOptions shown = options;
    if (options.showsProgress)
        shown.progress = [&](const ElasticReport& report) {
            if (bar.isDue())
                bar.draw(std::clamp(std::log(report.error) / std::log(options.tolerance), 0.0, 1.0),
                         fmt::format("Round {}, iteration {}, error {:.1e}", report.rounds + 1,
                                     report.iterations, report.error));
            return !options.progress || options.progress(report);
        };
    detail::StaticSolve solve(Deformables::of(*this), state, shown);
    const ElasticReport report = solve.run();
    solve.writeTo(state);
    return report;
}

std::vector<ElasticContact> DeformableSubsystem::findContacts(const State& state) const {
    return Deformables::of(*this).findContacts(state);
}

SpatialVec DeformableSubsystem::calcForceOnBody(const State& state,
                                                const MobilizedBody& body) const {
    const Deformables& own = Deformables::of(*this);
    const int carrier = checkedCarrier(*this, body);
    SpatialVec sum(Vec3(0));
    for (const ElasticContact& contact : own.findContacts(state))
        if (contact.obstacle.isValid() &&
            own.surfaces().obstacles[contact.obstacle].body == carrier)
            sum += own.calcForceOnObstacle(state, contact);
    return sum;
}

ElasticContactProblem makeStaticProblem(const DeformableSubsystem& deformables, const State& state,
                                        Real reach) {
    detail::requireMagnitude("reach", "makeStaticProblem", reach);
    deformables.getSystem().realize(state, Stage::Position);
    const ElasticOptions options;
    return detail::StaticSolve(Deformables::of(deformables), state, options).poseFirstRound(reach);
}

} // namespace carom
