// The results of compliant contact. A CompliantContactSubsystem gives them in Ground.
#pragma once

#include "SimTKcommon/mechanics/SpatialAlgebra.h"
#include "SimTKcommon/values/Array.h"
#include "Simmath/collision/Contact.h"

namespace SimTK::inline carom_abi {

/// The resultant of one contact, at its centre of pressure.
class ContactForce {
public:
    ContactForce() = default;
    ContactForce(ContactId id, const Vec3& point, const SpatialVec& forceOnSurface2,
                 Real potentialEnergy, Real powerLoss)
        : id_(id), point_(point), force_(forceOnSurface2), potentialEnergy_(potentialEnergy),
          powerLoss_(powerLoss) {}

    bool isValid() const { return id_.isValid(); }
    void clear() { *this = {}; }
    ContactId getContactId() const { return id_; }
    const Vec3& getContactPoint() const { return point_; }
    const SpatialVec& getForceOnSurface2() const { return force_; }
    Real getPotentialEnergy() const { return potentialEnergy_; }
    Real getPowerDissipation() const { return powerLoss_; }

    void setTo(ContactId id, const Vec3& point, const SpatialVec& forceOnSurface2,
               Real potentialEnergy, Real powerLoss) {
        *this = {id, point, forceOnSurface2, potentialEnergy, powerLoss};
    }
    void setContactId(ContactId id) { id_ = id; }
    void setContactPoint(const Vec3& point) { point_ = point; }
    void setForceOnSurface2(const SpatialVec& force) { force_ = force; }
    void setPotentialEnergy(Real energy) { potentialEnergy_ = energy; }
    void setPowerDissipation(Real power) { powerLoss_ = power; }
    void changeFrameInPlace(const Transform& X_BA) {
        point_ = X_BA * point_;
        force_ = X_BA.R() * force_;
    }

private:
    ContactId id_;
    Vec3 point_{NaN};
    SpatialVec force_{Vec3(0)};
    Real potentialEnergy_ = 0, powerLoss_ = 0;
};

/// One spring of a contact. Its normal points from the first surface to the second, and its slip is
/// that of the second.
class ContactDetail {
public:
    const Vec3& getContactPoint() const { return m_contactPt; }
    const UnitVec3& getContactNormal() const { return m_patchNormal; }
    const Vec3& getSlipVelocity() const { return m_slipVelocity; }
    const Vec3& getForceOnSurface2() const { return m_forceOnSurface2; }
    Real getDeformation() const { return m_deformation; }
    Real getDeformationRate() const { return m_deformationRate; }
    Real getPatchArea() const { return m_patchArea; }
    Real getPeakPressure() const { return m_peakPressure; }
    Real getPotentialEnergy() const { return m_potentialEnergy; }
    Real getPowerDissipation() const { return m_powerLoss; }
    void changeFrameInPlace(const Transform& X_BA) {
        m_contactPt = X_BA * m_contactPt;
        m_patchNormal = X_BA.R() * m_patchNormal;
        m_slipVelocity = X_BA.R() * m_slipVelocity;
        m_forceOnSurface2 = X_BA.R() * m_forceOnSurface2;
    }
    void changeFrameAndSwitchSurfacesInPlace(const Transform& X_BA) {
        changeFrameInPlace(X_BA);
        m_patchNormal = -m_patchNormal;
        m_slipVelocity *= -1;
        m_forceOnSurface2 *= -1;
    }

    // These are public in Simbody.
    Vec3 m_contactPt{NaN};
    UnitVec3 m_patchNormal;
    Vec3 m_slipVelocity{0}, m_forceOnSurface2{0};
    Real m_deformation = 0, m_deformationRate = 0, m_patchArea = 0, m_peakPressure = 0,
         m_potentialEnergy = 0, m_powerLoss = 0;
};

class ContactPatch {
public:
    bool isValid() const { return m_resultant.isValid(); }
    void clear() { m_resultant.clear(), m_elements.clear(); }
    const ContactForce& getContactForce() const { return m_resultant; }
    int getNumDetails() const { return static_cast<int>(m_elements.size()); }
    const ContactDetail& getContactDetail(int n) const {
        carom::detail::requireIndex("ContactPatch::getContactDetail", n, getNumDetails());
        return m_elements[n];
    }
    void changeFrameInPlace(const Transform& X_BA) {
        m_resultant.changeFrameInPlace(X_BA);
        for (ContactDetail& element : m_elements) element.changeFrameInPlace(X_BA);
    }

    ContactForce m_resultant;
    Array_<ContactDetail> m_elements;
};

std::ostream& operator<<(std::ostream& out, const ContactForce& force);
std::ostream& operator<<(std::ostream& out, const ContactDetail& detail);

} // namespace SimTK::inline carom_abi
