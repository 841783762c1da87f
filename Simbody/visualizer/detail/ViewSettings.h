// What a program has told its Visualizer, apart from what to draw.
#pragma once

#include "Simbody/visualizer/Visualizer.h"
#include "Simbody/visualizer/detail/Frame.h"

namespace carom::detail {

struct Slider {
    std::string title;
    int id = 0;
    Real min = 0, max = 1, value = 0;

    void moveTo(Real wanted) { value = std::clamp(wanted, min, max); }
};

struct Menu {
    std::string title;
    int id = 0;
    std::vector<std::pair<std::string, int>> items;
};

struct ViewSettings {
    Slider* findSlider(int id) {
        const auto found = std::ranges::find(sliders, id, &Slider::id);
        return found == sliders.end() ? nullptr : &*found;
    }
    bool hasMenuItem(int menuId, int itemId) const {
        return std::ranges::any_of(menus, [&](const Menu& menu) {
            return menu.id == menuId &&
                   std::ranges::count(menu.items, itemId, &std::pair<std::string, int>::second) > 0;
        });
    }

    std::string title;
    CoordinateDirection up = YAxis;
    bool showsGround = true;
    Real groundHeight = 0;
    Vec3 background{1};
    Camera camera;
    Real fieldOfView = Pi / 5;
    Visualizer::Mode mode = Visualizer::PassThrough;
    Real realTimeScale = 1;
    Real frameRate = 30;
    Real bufferLength = 0.15;
    bool shutsDown = false;
    std::vector<Slider> sliders;
    std::vector<Menu> menus;
};

} // namespace carom::detail
