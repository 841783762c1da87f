#pragma once

#include "SimTKcommon/checkpoints/Archive.h"

namespace carom::detail {

/// For Simbody's enums, which have no underlying type: a value outside one's range is undefined.
template <class Enum> void transferEnum(Archive& archive, Enum& value, Enum least, Enum most) {
    long long number = archive.isRestoring() ? least : value;
    archive(number);
    archive.require(number >= least && number <= most);
    value = static_cast<Enum>(number);
}

} // namespace carom::detail
