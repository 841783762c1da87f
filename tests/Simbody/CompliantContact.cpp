#include "tests/support/Models.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

using Geometry = ContactGeometry;

const ContactMaterial Hard(4e6, 0.2, 0.7, 0.5, 0.02), Soft(1e6, 0.4, 0.5, 0.3, 0.04);
const Rotation Askew(BodyRotationSequence, 0.3, XAxis, -0.5, YAxis, 0.8, ZAxis);
const SpatialVec Tumbling(Vec3(1, 2, -1), Vec3(0.3, 0.5, -0.2));

/// Two free bodies, without gravity.
struct Pair : World {
    Pair() : World(Vec3(0)) { contact.setTransitionVelocity(0.1); }
    Pair(const Geometry& a, const Geometry& b) : Pair() {
        first.updBody().addContactSurface(ContactSurface(a, Hard, 0.02));
        second.updBody().addContactSurface(ContactSurface(b, Soft, 0.03));
    }
    /// The pose and velocity of the second in the first.
    State place(const Transform& X, const SpatialVec& V = Tumbling) const {
        const Transform X_GA(Rotation(0.4, UnitVec3(1, 2, 3)), Vec3(0.1, 0.2, 0.3));
        State state = system.realizeTopology();
        first.setQToFitTransform(state, X_GA);
        second.setQToFitTransform(state, X_GA * X);
        second.setUToFitVelocity(state, X_GA.R() * V);
        system.realize(state, Stage::Dynamics);
        return state;
    }
    void expectForce(const State& state, Real energy, const Vec3& torque, const Vec3& force,
                     Real tolerance = 1e-9) const {
        EXPECT_CLOSE(system.calcPotentialEnergy(state), energy, tolerance);
        EXPECT_CLOSE(system.getRigidBodyForces(state, Stage::Dynamics)[2],
                     SpatialVec(torque, force), tolerance);
    }

    ContactTrackerSubsystem tracker{system};
    CompliantContactSubsystem contact{system, tracker};
    MobilizedBody::Free first{matter.Ground(), MassProperties(1, Vec3(0), Inertia(1))};
    MobilizedBody::Free second{matter.Ground(), MassProperties(1, Vec3(0), Inertia(1))};
};

Geometry egg() { return Geometry::Ellipsoid(Vec3(0.2, 0.3, 0.5)); }
Geometry pebble() { return Geometry::Ellipsoid(Vec3(0.4, 0.25, 0.3)); }
Geometry ballMesh() { return Geometry::TriangleMesh(PolygonalMesh::createSphereMesh(0.3, 3)); }
Geometry boxMesh() {
    return Geometry::TriangleMesh(PolygonalMesh::createBrickMesh(Vec3(0.2, 0.3, 0.3), 8));
}

} // namespace

// Simbody 3.8 approximates the elliptic integrals, to about 1e-6.
TEST(CompliantContact, GivesSimbodysForces) {
    const Geometry floor = Geometry::HalfSpace(), ball = Geometry::Sphere(0.2);
    const auto expect = [](const Geometry& a, const Geometry& b, const Transform& X,
                           const SpatialVec& V, Real energy, const Vec3& torque, const Vec3& force,
                           const Vec3& point, Real tolerance = 1e-9) {
        const Pair pair(a, b);
        const State state = pair.place(X, V);
        pair.expectForce(state, energy, torque, force, tolerance);
        if (point.isFinite()) {
            EXPECT_CLOSE(pair.contact.getContactForce(state, 0).getContactPoint(), point, 1e-9);
        }
    };
    const Vec3 underBall(0.1013163935599, 0.2004595465948, 0.2997283438392);
    expect(floor, ball, Vec3(-0.195, 0, 0), {Vec3(0), Vec3(0, 0.03, 0)}, 0.2553959204196,
           {-0.5415514278548, 0.1690220307497, -2.338328390749},
           {-114.650949973, -52.87043871378, 22.73124551497}, underBall);
    expect(floor, ball, Vec3(-0.195, 0, 0), {Vec3(0), Vec3(0, 0.25, 0)}, 0.2553959204196,
           {-2.276358738911, 0.7104676619352, -9.828935892223},
           {-102.8410126374, -89.89967688136, 17.31949688752}, underBall);
    expect(floor, ball, Vec3(-0.195, 0, 0), {Vec3(0), Vec3(-9, 0, 0)}, 0.2553959204196, Vec3(0),
           Vec3(0), underBall);
    expect(floor, egg(), {Askew, Vec3(-0.32, 0, 0)}, Tumbling, 1.254797188099,
           {-29.05734534099, 36.47699563179, -7.997414566374},
           {-256.7427534742, -168.0189428519, 166.4833798447},
           {0.04536992870663, 0.2236429426018, 0.0622522994121}, 2e-6);
    expect(pebble(), egg(), {Askew, Vec3(0.61, 0.05, 0.1)}, Tumbling, 4.912006187331,
           {-13.82596539626, 49.60412767718, 22.5537137276},
           {518.7722849561, 97.34391756901, 103.923796008},
           {0.4464757479586, 0.3515618912696, 0.3377117472175}, 2e-6);
    expect(floor, Geometry::Brick(Vec3(0.1, 0.2, 0.3)),
           {Rotation(0.02, UnitVec3(0, 1, 2)), Vec3(-0.097, 0, 0)}, Tumbling, 41.89951812616,
           {-10.21726282354, -3060.752824155, -2330.53754194},
           {-11366.85859567, -6706.038852114, 7441.387428746},
           {0.1839821633076, 0.06253479460598, 0.4670057698808});
    expect(ball, ballMesh(), {Askew, Vec3(0.45, 0.1, 0)}, Tumbling, 149.1568461729,
           {506.0015381807, -572.6869632945, 1021.866584452},
           {10320.17531158, 1957.177837601, -4151.301634253},
           {0.2564484585957, 0.2953641153265, 0.2622243165912});
    expect(boxMesh(), ballMesh(), {Askew, Vec3(0.45, 0.05, 0)}, Tumbling, 864.4347446641,
           {1534.940440295, -2411.880359632, 4385.266362056},
           {48516.22441957, -1132.422426667, -18997.44536845}, Vec3(NaN));
}

// Some of the faces have neither a corner nor their centroid within the other mesh.
TEST(CompliantContact, FacesThatOnlyCrossAreInSimbodysPatch) {
    const Pair pair(boxMesh(), boxMesh());
    const State state = pair.place({Askew, Vec3(0.5, 0.05, 0.02)});
    const auto& contact =
        TriangleMeshContact::getAs(pair.tracker.getActiveContacts(state).getContact(0));
    EXPECT_EQ(contact.getSurface1Faces().size(), 51U);
    EXPECT_EQ(contact.getSurface2Faces().size(), 66U);
    pair.expectForce(state, 3478.031107143, {2530.069487043, -630.4859269342, 4940.738313614},
                     {69636.79063813, -1474.297508791, -37058.54579317});
}

TEST(CompliantContact, SpringsThatPartTooFastToPushReportAsSimbodysDo) {
    const auto expect = [](const Geometry& shape, const Transform& X, Real energy, Real power) {
        const Pair pair(Geometry::HalfSpace(), shape);
        const State state = pair.place(X, {Vec3(0), Vec3(-9, 0, 0)});
        const ContactForce& force = pair.contact.getContactForce(state, 0);
        EXPECT_EQ(force.getForceOnSurface2(), SpatialVec(Vec3(0)));
        EXPECT_CLOSE(force.getPotentialEnergy(), energy, 1e-9);
        EXPECT_CLOSE(force.getPowerDissipation(), power, 1e-9);
    };
    expect(Geometry::Sphere(0.2), Vec3(-0.195, 0, 0), 0, 0);
    expect(ballMesh(), {Askew, Vec3(-0.28, 0, 0)}, 0, 0);
    expect(Geometry::Brick(Vec3(0.1, 0.2, 0.3)),
           {Rotation(0.02, UnitVec3(0, 1, 2)), Vec3(-0.097, 0, 0)}, 41.89951812616, 109444.1396109);
}

TEST(CompliantContact, EveryModelPushesAndDissipatesAtAnyPose) {
    Draw draw(3);
    const Geometry floor = Geometry::HalfSpace(), ball = Geometry::Sphere(0.3),
                   mesh = Geometry::TriangleMesh(PolygonalMesh::createSphereMesh(0.3, 1));
    for (const auto& [a, b] : {std::pair(floor, ball),
                               {floor, egg()},
                               {floor, Geometry::Brick(Vec3(0.2))},
                               {floor, mesh},
                               {ball, ball},
                               {pebble(), egg()},
                               {egg(), mesh},
                               {mesh, mesh}}) {
        const Pair pair(a, b);
        int springs = 0;
        for (int round = 0; round < 10; ++round) {
            const Vec3 offset = round == 0 ? Vec3(0) : 0.25 * draw.vec3();
            const State state = pair.place({draw.rotation(), offset},
                                           std::pow(20, draw.real()) * draw.spatialVec());
            if (pair.contact.getNumContactForces(state) == 0) continue;
            const ContactForce& resultant = pair.contact.getContactForce(state, 0);
            ContactPatch patch;
            ASSERT_TRUE(
                pair.contact.calcContactPatchDetailsById(state, resultant.getContactId(), patch));

            Real stored = 0; // The power that goes into the springs.
            for (int i = 0; i < patch.getNumDetails(); ++i, ++springs) {
                const ContactDetail& spring = patch.getContactDetail(i);
                EXPECT_GE(dot(spring.getForceOnSurface2(), spring.getContactNormal()), 0);
                EXPECT_GE(spring.getPowerDissipation(), 0);
                const bool isLinear =
                    Geometry::Brick::isInstance(b) || Geometry::TriangleMesh::isInstance(b);
                stored += (isLinear ? 2 : 2.5) * spring.getPotentialEnergy() *
                          spring.getDeformationRate() / spring.getDeformation();
            }
            const auto& forces = pair.system.getRigidBodyForces(state, Stage::Dynamics);
            EXPECT_CLOSE(-(~forces[2] * pair.second.getBodyVelocity(state)),
                         stored + resultant.getPowerDissipation(), 1e-9);
            EXPECT_CLOSE(shiftForceFromTo(forces[1], pair.first.getBodyOriginLocation(state),
                                          pair.second.getBodyOriginLocation(state)),
                         -forces[2], 1e-9);
        }
        EXPECT_GT(springs, 3);
    }
}

// Friction is static at the transition velocity, and dynamic from three times that.
TEST(CompliantContact, ANewTransitionVelocityLeavesNoOldForcesInUse) {
    Pair pair(Geometry::HalfSpace(), Geometry::Sphere(0.2));
    const auto slide = [&] { return pair.place(Vec3(-0.195, 0, 0), {Vec3(0), Vec3(0, 0.1, 0)}); };
    const auto frictionIn = [&](const State& state) {
        const Vec3 force = ~pair.first.getBodyRotation(state) *
                           pair.contact.getContactForce(state, 0).getForceOnSurface2()[1];
        return force[1] / force[0] - 0.1 * 2 * 0.02 * 0.04 / (0.02 + 0.04);
    };
    const State old = slide();
    pair.contact.setTransitionVelocity(0.1);
    EXPECT_CLOSE(frictionIn(old), 2 * 0.7 * 0.5 / (0.7 + 0.5));
    pair.contact.setTransitionVelocity(0.02);
    EXPECT_ERROR(pair.contact.getContactForce(old, 0), "realizeTopology");
    EXPECT_CLOSE(frictionIn(slide()), 2 * 0.5 * 0.3 / (0.5 + 0.3));
}

TEST(CompliantContact, ResultsCanBePrinted) {
    std::ostringstream text;
    ContactDetail spring;
    spring.m_forceOnSurface2 = Vec3(7, 8, 9);
    spring.changeFrameAndSwitchSurfacesInPlace(Transform());
    text << ContactForce(ContactId(4), Vec3(1, 2, 3), SpatialVec(Vec3(0)), 5, 6) << spring
         << ContactSnapshot();
    EXPECT_TRUE(mentions(text.str(), {"Contact 4 at ~[1,2,3]", "energy 5, power lost 6",
                                      "force ~[-7,-8,-9]", "Contacts at"}));
}

TEST(CompliantContact, TheForceElementsGiveSimbodysForces) {
    const auto run = []<class Element>(std::type_identity<Element>, const Geometry& a,
                                       const Geometry& b, const Vec3& p, Real energy,
                                       const Vec3& torque, const Vec3& force) {
        Pair pair;
        GeneralContactSubsystem sets(pair.system);
        const ContactSetIndex set = sets.createContactSet();
        sets.addBody(set, pair.first, a, Transform());
        sets.addBody(set, pair.second, b, Transform());
        Element element(pair.forces, sets, set);
        element.setBodyParameters(ContactSurfaceIndex(0), 4e6, 0.2, 0.7, 0.5, 0.02);
        element.setBodyParameters(ContactSurfaceIndex(1), 1e6, 0.4, 0.5, 0.3, 0.04);
        element.setTransitionVelocity(0.1);
        pair.expectForce(pair.place({Askew, p}), energy, torque, force);
    };
    run(std::type_identity<HuntCrossleyForce>(), pebble(), egg(), {0.61, 0.05, 0.1}, 4.879310023787,
        {-13.41723340498, 49.13999224874, 23.59962347367},
        {518.3442584615, 92.55896763633, 101.9676839503});
    run(std::type_identity<ElasticFoundationForce>(), boxMesh(), ballMesh(), {0.45, 0.05, 0},
        73.67056620898, {186.9985467458, -303.3081935424, 503.677971221},
        {4246.222360556, -391.5980589563, -1932.291737722});

    Pair pair;
    SmoothSphereHalfSpaceForce smooth(pair.forces);
    smooth.setParameters(1e6, 0.4, 0.7, 0.5, 0.02, 0.1, 1e-5, 300, 50);
    EXPECT_ERROR(pair.system.realizeTopology(), "setContactSphereBody");
    smooth.setContactSphereBody(pair.second);
    smooth.setContactSphereLocationInBody(Vec3(0, 0.1, 0));
    smooth.setContactSphereRadius(0.2);
    smooth.setContactHalfSpaceBody(pair.matter.Ground());
    State state = pair.system.realizeTopology();
    pair.second.setQToFitTranslation(state, Vec3(-0.203, 0, 0));
    pair.second.setUToFitVelocity(state, Tumbling);
    pair.system.realize(state, Stage::Dynamics);
    pair.expectForce(state, -0.01032732366192, {0.480016310379, -0.9672328654136, 0.4931627220843},
                     {-10.67156778398, -2.848605738531, 4.80016310379});
}

// The depth is the least overlap along any direction, which a random search closes in on.
TEST(CompliantContact, EllipsoidsOverlapByTheirLeastDepth) {
    Draw draw(21);
    for (int round = 0; round < 40; ++round) {
        const Geometry::Ellipsoid a(0.6 + 0.5 * draw.vec3()), b(0.6 + 0.5 * draw.vec3());
        const Rotation R = round % 3 == 0 ? Rotation() : draw.rotation();
        const auto reach = [&](const UnitVec3& n) {
            return a.calcSupportPoint(n) + R * b.calcSupportPoint(~R * n);
        };
        const UnitVec3 normal(draw.vec3());
        const Real depth = std::array{-0.3, -1e-9, 1e-9, 1e-3, 0.05, 0.25, 0.4}.at(round % 7);
        const Vec3 offset = reach(normal) - depth * normal;
        const Pair pair(a, b);
        const State state = pair.place({R, offset});
        const ContactSnapshot& found = pair.tracker.getActiveContacts(state);

        UnitVec3 best = normal;
        for (int k = 0; k < 1500; ++k)
            if (const UnitVec3 n(best + 2 * std::pow(0.99, k) * draw.vec3());
                dot(n, reach(n) - offset) < dot(best, reach(best) - offset))
                best = n;
        const Real least = dot(best, reach(best) - offset);
        ASSERT_EQ(found.getNumContacts(), least > 0 ? 1 : 0) << round;
        if (least > 0) {
            EXPECT_NEAR(EllipticalPointContact::getAs(found.getContact(0)).getDepth(), least, 1e-9)
                << round;
        }
    }
}

// Johnson, Contact Mechanics, equations 4.23, 4.24 and 4.26.
TEST(CompliantContact, PatchesAreHertzs) {
    const Real modulus = std::pow(1 / Hard.getStiffness23() + 1 / Soft.getStiffness23(), -1.5),
               depth = 1e-4, ratio = 0.4;
    const Real e = sqrt(1 - square(ratio)), K = std::comp_ellint_1(e), E = std::comp_ellint_2(e);
    const Real least = 2, greatest = least * (E / square(ratio) - K) / (K - E);
    const Pair pair(Geometry::HalfSpace(),
                    Geometry::Ellipsoid(Vec3(1, 1 / sqrt(greatest), 1 / sqrt(least))));
    const State state = pair.place(Vec3(depth - 1, 0, 0), SpatialVec(Vec3(0)));
    ContactPatch patch;
    const ContactId id = pair.tracker.getActiveContacts(state).getContactIdForSurfacePair(
        ContactSurfaceIndex(1), ContactSurfaceIndex(0));
    ASSERT_TRUE(pair.contact.calcContactPatchDetailsById(state, id, patch));

    const Real a = sqrt(2 * depth * (K - E) / (least * square(e) * K)), b = ratio * a,
               pressure = depth * modulus / (b * K);
    EXPECT_NEAR(patch.getContactDetail(0).getPatchArea(), Pi * a * b, 1e-13);
    EXPECT_CLOSE(patch.getContactDetail(0).getPeakPressure(), pressure, 1e-9);
    EXPECT_CLOSE(pair.contact.getContactForceById(state, id).getForceOnSurface2()[1].norm(),
                 2 * Pi / 3 * a * b * pressure, 1e-9);
}

TEST(CompliantContact, ACollisionKeepsMomentumAndAccountsForEnergy) {
    const ScratchFolder folder;
    for (const Geometry& shape : {Geometry(Geometry::Sphere(0.3)), egg()}) {
        Pair pair(Geometry::Sphere(0.2), shape);
        pair.contact.setTrackDissipatedEnergy(true);
        const State start =
            pair.place({Askew, Vec3(0.62, 0.1, 0)}, {Vec3(0, 1, 3), Vec3(-1, 0, 0)});
        const State end =
            simulate(pair.system, start, 0.4, {.accuracy = 1e-8, .maximumStep = 0.01});
        EXPECT_GT(pair.contact.getDissipatedEnergy(end), 0.02);
        // An ellipsoid's stiffness changes as it rolls, and the model leaves out the work of that.
        if (Geometry::Sphere::isInstance(shape)) {
            EXPECT_CLOSE(pair.system.calcEnergy(end) + pair.contact.getDissipatedEnergy(end),
                         pair.system.calcEnergy(start), 1e-5);
        }
        EXPECT_CLOSE(pair.matter.calcSystemMomentumAboutGroundOrigin(end),
                     pair.matter.calcSystemMomentumAboutGroundOrigin(start), 1e-6);

        const SimulateOptions saving{.checkpoints = {folder / std::to_string(shape.getTypeId())}};
        simulate(pair.system, end, 0.5, saving);
        pair.second.updBody().updContactSurface(0).updMaterial().setDissipation(0);
        pair.system.realizeTopology();
        DormandPrinceIntegrator integrator(pair.system);
        EXPECT_ERROR(
            TimeStepper(pair.system, integrator).restoreCheckpoint(saving.checkpoints.path),
            "parameter differs");
    }
}

TEST(CompliantContact, ShapesWithoutAModelDoNotPassThroughEachOtherUnseen) {
    Pair pair(Geometry::Brick(Vec3(0.2)), Geometry::Brick(Vec3(0.2)));
    EXPECT_EQ(pair.contact.getNumContactForces(pair.place(Vec3(0.41, 0, 0))), 0);
    EXPECT_ERROR(pair.place({Askew, Vec3(0.41, 0, 0)}), "Brick on body 1", "Brick on body 2",
                 "clique");
    const ContactCliqueId clique = ContactSurface::createNewContactClique();
    for (MobilizedBody* body : {&pair.first, &pair.second})
        body->updBody().updContactSurface(0).joinClique(clique);
    EXPECT_EQ(pair.contact.getNumContactForces(pair.place(Vec3(0.1, 0, 0))), 0);
}

TEST(CompliantContact, TheForceElementsNameWhatTheyRefuse) {
    Pair pair;
    GeneralContactSubsystem sets(pair.system);
    const ContactSetIndex set = sets.createContactSet();
    const ContactSurfaceIndex zero(0), one(1);
    sets.addBody(set, pair.first, Geometry::HalfSpace(), Transform());
    HuntCrossleyForce hertz(pair.forces, sets, set);
    EXPECT_ERROR(hertz.setBodyParameters(one, 1, 0, 0, -2, 0), "dynamic friction", "surface 1",
                 "HuntCrossleyForce", "-2");
    EXPECT_ERROR(hertz.setTransitionVelocity(0), "transition velocity", "HuntCrossleyForce");
    // Simbody takes more dynamic friction than static here.
    for (const ContactSurfaceIndex surface : {zero, one})
        hertz.setBodyParameters(surface, 1e6, 0, 0.2, 0.5, 0);
    EXPECT_ERROR(pair.system.realizeTopology(), "surface 1", "has 1 surfaces");
    sets.addBody(set, pair.second, Geometry::Sphere(0.2), Transform());
    const State state = pair.place(Vec3(-0.195, 0, 0), {Vec3(0), Vec3(0, 0.02, 0)});
    const Vec3 force = ~pair.first.getBodyRotation(state) *
                       pair.system.getRigidBodyForces(state, Stage::Dynamics)[2][1];
    EXPECT_CLOSE(force[1] / force[0], 0.5 + 2 * (0.2 - 0.5) / (1 + square(2.0)));

    sets.updBodyTransform(set, one) = Vec3(NaN);
    EXPECT_ERROR(pair.system.realizeTopology(), "transform", "body 2");
    sets.updBodyTransform(set, one) = Vec3(0);
    ElasticFoundationForce(pair.forces, sets, set).setBodyParameters(one, 1e6, 0, 0, 0, 0);
    EXPECT_ERROR(pair.system.realizeTopology(), "Sphere on body 2", "TriangleMesh");

    Pair other;
    SmoothSphereHalfSpaceForce smooth(other.forces);
    smooth.setContactSphereBody(other.first);
    smooth.setContactHalfSpaceBody(pair.second);
    EXPECT_ERROR(other.system.realizeTopology(), "body 2 of another System",
                 "setContactHalfSpaceBody");
    smooth.setContactHalfSpaceBody(other.second);
    EXPECT_ERROR(other.system.realizeTopology(), "setContactSphereRadius");
    smooth.setContactSphereRadius(1);
    smooth.setHertzSmoothing(-3);
    EXPECT_ERROR(other.system.realizeTopology(), "Hertz smoothing", "-3");
}

TEST(CompliantContact, ACheckpointNoticesAMovedSurfaceOfAContactSet) {
    const ScratchFolder folder;
    Pair pair;
    GeneralContactSubsystem sets(pair.system);
    const ContactSetIndex set = sets.createContactSet();
    sets.addBody(set, pair.first, Geometry::HalfSpace(), Transform());
    const SimulateOptions saving{.checkpoints = {folder / "run"}};
    simulate(pair.system, pair.system.realizeTopology(), 0.01, saving);
    sets.updBodyTransform(set, ContactSurfaceIndex(0)) = Rotation(0.1, ZAxis);
    EXPECT_ERROR(simulate(pair.system, pair.system.realizeTopology(), 0.02, saving),
                 "parameter differs");
}

TEST(CompliantContact, RefusesWhatHasNoMeaning) {
    EXPECT_ERROR(ContactMaterial(1, 0, 0, 0, NaN).clear(), "viscous friction", "NaN");
    EXPECT_ERROR(ContactMaterial::calcConfinedCompressionStiffness(1, 0.5), "below 0.5");
    EXPECT_ERROR(ContactMaterial(-1, 0, 0, 0).clear(), "stiffness", "-1");
    EXPECT_ERROR(ContactMaterial(1, 0, 0.2, 0.5).clear(), "dynamic friction 0.5");
    Pair pair(Geometry::HalfSpace(), ballMesh());
    EXPECT_ERROR(pair.tracker.getNumSurfaces(), "realizeTopology");
    EXPECT_ERROR(pair.contact.getDissipatedEnergy(pair.place(Vec3(-1, 0, 0))),
                 "setTrackDissipatedEnergy");
    EXPECT_ERROR(pair.contact.getContactForce(pair.place(Vec3(-1, 0, 0)), 0), "getContactForce",
                 "index 0");
    EXPECT_ERROR(pair.contact.setTransitionVelocity(Infinity), "transition velocity", "finite");
    pair.second.updBody().updContactSurface(0).setThickness(0);
    EXPECT_ERROR(pair.system.realizeTopology(), "TriangleMesh on body 2", "thickness");
}

} // namespace carom::test
