#include "SimTKcommon/values/Value.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/utilities/NiceTypeName.h"

#include <string_view>

namespace carom::detail {

std::string typeName(const std::type_info& type) {
    std::string name = demangle(type.name());
    for (const std::string_view noise : {"carom_abi::", "(anonymous namespace)::"})
        for (auto at = name.find(noise); at != std::string::npos; at = name.find(noise))
            name.erase(at, noise.size());
    return name;
}

void failValueType(const std::type_info& held, const std::type_info& wanted) {
    fail("A Value<{0}> was used as a Value<{1}>. Downcast it to Value<{0}>.", typeName(held),
         typeName(wanted));
}

} // namespace carom::detail
