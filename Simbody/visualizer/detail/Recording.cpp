#include "Simbody/visualizer/detail/Recording.h"

namespace carom::detail {

namespace {

/// However large they are, thinning leaves half of this.
constexpr std::size_t FewestFramesToThin = 8;

template <class T> std::size_t bytesIn(const std::vector<T>& values) {
    return values.size() * sizeof(T);
}

/// What a frame adds to the one before it.
std::size_t addedBytes(const Frame& frame, const Frame* before) {
    std::size_t size = sizeof frame + bytesIn(frame.values) + bytesIn(frame.poses) +
                       bytesIn(frame.contacts) + bytesIn(frame.vertices) + bytesIn(frame.camera);
    if (!before) return size; // Thinning could not spare its meshes.
    if (frame.cast != before->cast)
        size += bytesIn(frame.cast->bodies) + bytesIn(frame.cast->series) +
                bytesIn(frame.cast->corners);
    for (const auto which : {&Frame::fixed, &Frame::moving}) {
        const Layer &layer = *(frame.*which), &old = *(before->*which);
        if (&layer == &old) continue;
        size +=
            sizeof layer + bytesIn(layer.numbers) + bytesIn(layer.texts) + bytesIn(layer.meshes);
        for (const std::string& text : layer.texts) size += text.size();
        for (const auto& mesh : layer.meshes)
            if (mesh->id > old.id) size += bytesIn(mesh->vertices) + bytesIn(mesh->corners);
    }
    return size;
}

} // namespace

void Recording::add(Frame frame) {
    const std::scoped_lock lock(mutex_);
    ++revision_;
    failure_.clear();
    frame.serial = reportedCount_++;
    if (const Camera& camera = settings_.camera; camera.up.isFinite())
        for (const Vec3& vector : {camera.eye, camera.forward, camera.target, camera.up})
            appendFloats(frame.camera, vector);
    latest_ = std::make_shared<const Frame>(std::move(frame));
    if (latest_->serial % stride_ != 0) return;
    size_ += addedBytes(*latest_, frames_.empty() ? nullptr : frames_.back().get());
    frames_.push_back(latest_);
    thinFrames();
}

void Recording::thinFrames() {
    while (size_ > sizeLimit_ && frames_.size() >= FewestFramesToThin) {
        ++epoch_;
        stride_ *= 2;
        std::erase_if(frames_, [this](const auto& frame) { return frame->serial % stride_ != 0; });
        size_ = 0;
        for (const Frame* before = nullptr; const auto& frame : frames_)
            size_ += addedBytes(*frame, std::exchange(before, frame.get()));
    }
}

void Recording::addMark(Real time, const std::string& label) {
    ++revision_;
    ++eventCount_;
    const bool hasRoom = kinds_.size() < MostLabels || kindOfLabel_.contains(label);
    const auto [entry, isNew] =
        kindOfLabel_.try_emplace(hasRoom ? label : "Another event", int(kinds_.size()));
    if (isNew) kinds_.push_back({entry->first});
    Kind& kind = kinds_[entry->second];
    if (kind.count++ % kind.stride == 0)
        marks_.push_back({time, reportedCount_ - 1, entry->second});
    if (marks_.size() > MostMarks) thinMarks();
}

/// Halves the frequent kinds, so that a rare event is never lost among them.
void Recording::thinMarks() {
    ++epoch_;
    const auto keptOf = [](const Kind& kind) { return kind.count / kind.stride; };
    const long long frequent = static_cast<long long>(MostMarks / kinds_.size()) / 2;
    std::vector<long long> seen(kinds_.size());
    std::erase_if(marks_, [&](const Mark& mark) {
        return keptOf(kinds_[mark.label]) >= frequent && seen[mark.label]++ % 2 == 1;
    });
    for (Kind& kind : kinds_)
        if (keptOf(kind) >= frequent) kind.stride *= 2;
}

void Recording::noteEvent(const System& system, Real time, const std::string& label) {
    if (&system != system_) return;
    const std::scoped_lock lock(mutex_);
    addMark(time, label);
}

void Recording::noteFailure(const System& system, Real time, const std::string& label) {
    if (&system != system_) return;
    const std::scoped_lock lock(mutex_);
    addMark(time, "Error");
    failure_ = label;
}

void Recording::setFailure(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    ++revision_;
    failure_ = message;
}

void Recording::markEnded() {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(hasEnded_, true)) ++revision_;
}

bool Recording::addNote(const std::string& note) {
    const std::scoped_lock lock(mutex_);
    if (notes_.size() >= MostNotes || std::ranges::count(notes_, note) > 0) return false;
    ++revision_;
    notes_.push_back(note);
    return true;
}

void Recording::setSizeLimit(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    ++revision_;
    sizeLimit_ = bytes;
    thinFrames();
}

Locked<ViewSettings> Recording::updSettings() {
    Locked<ViewSettings> settings(mutex_, settings_);
    ++revision_;
    return settings;
}

Excerpt Recording::excerptSince(const Cursor& cursor) const {
    const std::scoped_lock lock(mutex_);
    Excerpt excerpt;
    const bool isCurrent =
        cursor.epoch == epoch_ && cursor.markCount >= 0 && cursor.markCount <= std::ssize(marks_);
    const Cursor& from = excerpt.from = isCurrent ? cursor : Cursor();
    excerpt.to = {epoch_, reportedCount_ - 1, std::ssize(marks_), from.part};
    excerpt.settings = settings_;
    excerpt.frames.assign(std::ranges::upper_bound(frames_, from.serial, {},
                                                   [](const auto& frame) { return frame->serial; }),
                          frames_.end());
    if (latest_ && latest_->serial > from.serial && latest_ != frames_.back())
        excerpt.frames.push_back(latest_);
    excerpt.marks.assign(marks_.begin() + from.markCount, marks_.end());
    if (!excerpt.marks.empty())
        for (const Kind& kind : kinds_) excerpt.labels.push_back(kind.label);
    excerpt.notes = notes_;
    excerpt.failure = failure_;
    excerpt.hasEnded = hasEnded_;
    excerpt.reportedCount = reportedCount_;
    excerpt.keptCount = std::ssize(frames_);
    excerpt.stride = stride_;
    excerpt.eventCount = eventCount_;
    excerpt.sizeLimit = sizeLimit_;
    return excerpt;
}

long long Recording::keptCount() const {
    const std::scoped_lock lock(mutex_);
    return std::ssize(frames_);
}

long long Recording::revision() const {
    const std::scoped_lock lock(mutex_);
    return revision_;
}

} // namespace carom::detail
