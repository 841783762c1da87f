#include "Simmath/linear/detail/OuterProduct.h"

#include "SimTKcommon/utilities/detail/Vectorized.h"

namespace carom::detail {

namespace {

CAROM_INLINE void addToRun(const OuterProduct& product, int c, int first, int end, Real* target) {
    const auto place = [first](int i) { return i - first; };
    int k = 0;
    for (; k + 6 <= product.width; k += 6) addTerms<6>(product, k, c, first, end, place, target);
    if (k + 3 == product.width) addTerms<3>(product, k, c, first, end, place, target);
    else addColumn(product.terms(k, product.width), c, first, end, place, target);
}

} // namespace

void addLongColumn(const OuterProduct& product, int c, int first, int end, Real* target) {
    vectorized([&] { addToRun(product, c, first, end, target); });
}

} // namespace carom::detail
