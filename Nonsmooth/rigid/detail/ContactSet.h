// The contacts of one instant as a ConeProblem: those of the shapes, and then the listed ones.
#pragma once

#include "Nonsmooth/rigid/detail/ContactFinder.h"
#include "Nonsmooth/rigid/detail/ListedContacts.h"

namespace carom::detail {

/// Speeds, with the velocity that they give each shape at the M of its body.
struct SpeedField {
    std::vector<Real> u; ///< It may go on with z.
    std::vector<SpatialVec> shapes;
};

struct ContactTerms {
    Real gap;
    Real size; ///< Of the smaller shape.
    RigidMaterial material;
    Vec3 lastForce;       ///< Along its axes.
    bool canYield = true; ///< An impulse along its normal moves something.
};

/// What a step has found for a contact, along its axes.
struct ContactOutcome {
    Vec3 impulse, force;
    ContactStatus status;
};

class ContactSet {
public:
    void start(const ShapeModel& model);
    /// Takes the positions, and the laws that the path has posed for them.
    void prepare(const Instant& at, const Assembler& path, const ContactMemory& memory,
                 WorkerPool& pool);
    ContactFinder& finder() { return finder_; }
    /// Forms the problem for what the finder has.
    void build(const Instant& at, std::span<const KeptContact> last, WorkerPool& pool);

    const ConeProblem& problem() const { return problem_; }
    int size() const { return static_cast<int>(terms_.size()); }
    const ContactTerms& operator[](int contact) const { return terms_[contact]; }
    int pointCount() const { return static_cast<int>(finder_.points().size()); }
    bool isListed(int contact) const { return contact >= pointCount(); }
    std::string describe(int contact, const Assembler& path) const;

    /// Finds the velocities of the shapes, for a u that belongs to a time `lead` after the State's.
    void propagate(const Instant& at, Real lead, SpeedField& speeds, WorkerPool& pool);
    /// Along the normal and the tangents.
    CAROM_INLINE Vec3 calcRates(int contact, const SpeedField& speeds) const {
        if (isListed(contact)) return listed_.calcRates(listedIndexOf(contact), speeds.u.data());
        const ContactPoint& point = finder_.points()[contact];
        const SpatialVec &first = speeds.shapes[point.shapes[0]],
                         &second = speeds.shapes[point.shapes[1]];
        return alongAxes(point.normal, second[1] + second[0] % point.levers[1] - first[1] -
                                           first[0] % point.levers[0]);
    }
    /// How fast the joints before its shapes bend their paths, in the last propagate().
    Real calcBend(int contact) const {
        if (isListed(contact)) return 0;
        const auto [first, second] = finder_.points()[contact].shapes;
        return bends_[first] + bends_[second];
    }
    /// Adds to u what the w of a solve stands for.
    void addSpeeds(const Instant& at, const Real* w, Real* u, WorkerPool& pool) {
        speeds_.addSpeeds(at, w, u, pool);
    }

    /// Keeps the contacts that are not open.
    void keep(std::span<const ContactOutcome> outcomes, std::vector<KeptContact>& ofShapes,
              ContactMemory& ofListed, WorkerPool& pool);

private:
    /// The normal and two tangents (Duff and others 2017).
    CAROM_INLINE static std::array<Vec3, 3> axesOf(const Vec3& n) {
        const Real sign = std::copysign(1.0, n[2]), a = -1 / (sign + n[2]), b = n[0] * n[1] * a;
        return {n, Vec3(1 + sign * n[0] * n[0] * a, sign * b, -sign * n[0]),
                Vec3(b, sign + n[1] * n[1] * a, -n[1])};
    }
    CAROM_INLINE static Vec3 alongAxes(const Vec3& normal, const Vec3& v) {
        const std::array<Vec3, 3> axes = axesOf(normal);
        return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)};
    }
    int listedIndexOf(int contact) const { return contact - pointCount(); }
    void layOutRows(WorkerPool& pool);
    void prefetchAfter(int contact) const;
    void buildPoint(const Instant& at, int contact, std::span<const KeptContact> lastOfPair);
    void buildListed(const Instant& at, int contact);
    void measureMobility(int contact);

    const ShapeModel* model_ = nullptr;
    std::vector<int> bodyOfShape_;
    Real lengthScale_ = 1;
    ContactFinder finder_;
    ListedContacts listed_;
    ScaledSpeeds speeds_;
    ConeProblem problem_;
    std::vector<Real> entries_;       // Of the rows. It only grows.
    std::vector<std::size_t> starts_; // By range of contacts.
    std::vector<ContactTerms> terms_;
    std::vector<SpatialVec> byBody_;
    std::vector<Real> bends_; // By shape.
};

} // namespace carom::detail
