#include "SimTKcommon/utilities/Version.h"

#include "SimTKcommon/values/String.h"

namespace carom::detail {

void getSimbodyVersion(int* major, int* minor, int* build) {
    if (major) *major = 3;
    if (minor) *minor = 8;
    if (build) *build = 0;
}

void describeLibrary(const char* key, int capacity, char* value) {
    if (!value || capacity <= 0) return;
    const std::string wanted = String::toLower(key ? key : "");
    const std::string_view answer = wanted == "version"   ? "3.8.0"
                                    : wanted == "library" ? "Carom"
                                    : wanted == "authors" ? "The Carom project"
                                                          : "";
    value[answer.copy(value, capacity - 1)] = '\0';
}

} // namespace carom::detail
