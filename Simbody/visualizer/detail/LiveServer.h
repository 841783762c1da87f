// Serves the page of a recording while it grows, and takes input from it.
#pragma once

#include "Simbody/visualizer/detail/Input.h"

namespace carom::detail {

/// It listens on the loopback address, and refuses any request that lacks its random token. Its own
/// threads do all the work, so no browser can hold up the run.
class LiveServer {
public:
    /// Port 0 takes any that is free.
    LiveServer(std::shared_ptr<const Recording> recording, const std::shared_ptr<Input>& input,
               int port);
    LiveServer(const LiveServer&) = delete;
    LiveServer& operator=(const LiveServer&) = delete;
    ~LiveServer() { close(); }

    const std::string& address() const { return address_; }
    /// Has a page asked for news within the last second?
    bool isWatched() const;
    void close() noexcept;

private:
    class Site;
    std::shared_ptr<Site> site_; // Its threads share it.
    std::string address_;
};

} // namespace carom::detail
