#include "Simmath/geometry/detail/HullPolygons.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <libqhull_r/qhull_ra.h>

namespace carom::detail {

namespace {

/// One run of Qhull, whose messages are kept instead of printed.
class QhullRun {
public:
    QhullRun() : log_(open_memstream(&text_, &length_)) { qh_zero(&state_, log_); }
    QhullRun(const QhullRun&) = delete;
    QhullRun& operator=(const QhullRun&) = delete;
    ~QhullRun() {
        int blocksLeft = 0, bytesLeft = 0;
        qh_freeqhull(&state_, False);
        qh_memfreeshort(&state_, &blocksLeft, &bytesLeft);
        if (log_) std::fclose(log_);
        std::free(text_);
    }

    /// Three coordinates for each point, of the order of 1. They must outlive the run.
    void build(std::vector<coordT>& coordinates) {
        // Join the sides whose middles are within 2e-7 of each other's planes. Q12 accepts the
        // wider joins that nearly repeated points may force.
        std::string command = "qhull C2e-7 Q12";
        const int count = int(coordinates.size() / 3);
        if (qh_new_qhull(&state_, 3, count, coordinates.data(), False, command.data(), nullptr,
                         log_) == 0)
            return;
        const std::string text = log_ && std::fflush(log_) == 0 ? text_ : "";
        failArgument("Qhull found no ConvexHull of {} points: \"{}\". Remove points that nearly "
                     "coincide.",
                     count, text.substr(0, text.find('\n')));
    }

    std::vector<std::vector<int>> polygons(std::span<const Vec3> points) {
        std::vector<std::vector<int>> all;
        for (facetT* facet = state_.facet_list; facet->next; facet = facet->next) {
            std::vector<int>& corners = all.emplace_back();
            setT* ring = qh_facet3vertex(&state_, facet);
            corners.resize(qh_setsize(&state_, ring));
            for (std::size_t k = 0; k < corners.size(); ++k)
                corners[k] = qh_pointid(&state_, SETelemt_(ring, k, vertexT)->point);
            qh_settempfree(&state_, &ring);

            const Vec3& first = points[corners[0]];
            Vec3 area(0);
            for (std::size_t k = 2; k < corners.size(); ++k)
                area += (points[corners[k - 1]] - first) % (points[corners[k]] - first);
            if (dot(area, Vec3(facet->normal)) < 0) std::ranges::reverse(corners);
        }
        return all;
    }

private:
    qhT state_;
    char* text_ = nullptr;
    std::size_t length_ = 0;
    std::FILE* log_;
};

} // namespace

std::vector<std::vector<int>> findHullPolygons(std::span<const Vec3> points) {
    Real width = 0;
    for (const Vec3& point : points) width = std::max(width, (point - points[0]).norm());
    std::vector<coordT> coordinates;
    for (const Vec3& point : points)
        for (int i = 0; i < 3; ++i) coordinates.push_back((point[i] - points[0][i]) / width);
    QhullRun run;
    run.build(coordinates);
    return run.polygons(points);
}

} // namespace carom::detail
