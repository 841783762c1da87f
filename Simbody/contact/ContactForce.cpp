#include "Simbody/contact/ContactForce.h"

#include <ostream>

namespace SimTK::inline carom_abi {

std::ostream& operator<<(std::ostream& out, const ContactForce& force) {
    if (!force.isValid()) return out << "No contact force\n";
    return out << "Contact " << int(force.getContactId()) << " at " << force.getContactPoint()
               << ": moment " << force.getForceOnSurface2()[0] << " and force "
               << force.getForceOnSurface2()[1] << " on surface 2, energy "
               << force.getPotentialEnergy() << ", power lost " << force.getPowerDissipation()
               << '\n';
}

std::ostream& operator<<(std::ostream& out, const ContactDetail& detail) {
    return out << "Contact spring at " << detail.getContactPoint() << ": normal "
               << detail.getContactNormal() << ", depth " << detail.getDeformation()
               << " at the rate " << detail.getDeformationRate() << ", slip "
               << detail.getSlipVelocity() << ", force " << detail.getForceOnSurface2()
               << " on surface 2, area " << detail.getPatchArea() << ", peak pressure "
               << detail.getPeakPressure() << ", energy " << detail.getPotentialEnergy()
               << ", power lost " << detail.getPowerDissipation() << '\n';
}

} // namespace SimTK::inline carom_abi
