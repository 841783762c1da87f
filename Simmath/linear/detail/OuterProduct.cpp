#include "Simmath/linear/detail/OuterProduct.h"

namespace carom::detail {

namespace {

CAROM_INLINE void addToRun(const OuterProduct& product, int c, int first, int end, Real* target) {
    const auto place = [first](int i) { return i - first; };
    int k = 0;
    for (; k + 6 <= product.width; k += 6) addTerms<6>(product, k, c, first, end, place, target);
    if (k + 3 == product.width) addTerms<3>(product, k, c, first, end, place, target);
    else addColumn(product.terms(k, product.width), c, first, end, place, target);
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void addToRunWithAvx2(const OuterProduct& product, int c, int first,
                                              int end, Real* target) {
    addToRun(product, c, first, end, target);
}
#endif

} // namespace

void addLongColumn(const OuterProduct& product, int c, int first, int end, Real* target) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        addToRunWithAvx2(product, c, first, end, target);
        return;
    }
#endif
    addToRun(product, c, first, end, target);
}

} // namespace carom::detail
