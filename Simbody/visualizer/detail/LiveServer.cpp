#include "Simbody/visualizer/detail/LiveServer.h"

#include "SimTKcommon/errors/detail/Fail.h"

#ifdef CAROM_HAS_HTTPLIB

#include "SimTKcommon/files/detail/Words.h"
#include "SimTKcommon/utilities/Timing.h"
#include "Simbody/visualizer/detail/Page.h"

#include <httplib.h>

#include <future>

namespace carom::detail {

namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* Loopback = "127.0.0.1";
constexpr int NoContent = 204, BadRequest = 400, Forbidden = 403;

std::string makeToken() {
    std::random_device entropy;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

/// Its time does not show how much of a guess is right.
bool isSameSecret(std::string_view secret, std::string_view guess) {
    if (guess.size() != secret.size()) return false;
    unsigned difference = 0;
    for (std::size_t i = 0; i < secret.size(); ++i) difference |= unsigned(secret[i] != guess[i]);
    return difference == 0;
}

template <class Number> std::optional<Number> numberIn(const Request& request, const char* name) {
    const std::optional<Number> number = numberOfWord<Number>(request.get_param_value(name));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<UserInput> inputIn(const Request& request) {
    if (request.has_param("key"))
        return findKey(request.get_param_value("key"),
                       numberIn<unsigned>(request, "modifiers").value_or(0) & 7U);
    if (const auto menu = numberIn<int>(request, "menu"), item = numberIn<int>(request, "item");
        menu && item)
        return UserInput{UserInput::Kind::Menu, *menu, Real(*item)};
    const auto slider = numberIn<int>(request, "slider");
    if (const auto value = numberIn<Real>(request, "value"); slider && value)
        return UserInput{UserInput::Kind::Slider, *slider, *value};
    return std::nullopt;
}

/// Through a provider, which httplib does not compress: that takes seconds for a page.
void sendPlain(Response& response, std::string body, const char* type) {
    const std::size_t length = body.size();
    response.set_content_provider(
        length, type,
        [body = std::move(body)](std::size_t at, std::size_t count, httplib::DataSink& sink) {
            return at < body.size() &&
                   sink.write(body.data() + at, std::min(count, body.size() - at));
        });
}

} // namespace

class LiveServer::Site {
public:
    Site(std::shared_ptr<const Recording> givenRecording, std::weak_ptr<Input> givenInput)
        : recording(std::move(givenRecording)), input(std::move(givenInput)) {
        server.set_default_headers({{"Cache-Control", "no-store"},
                                    {"Referrer-Policy", "no-referrer"},
                                    {"X-Content-Type-Options", "nosniff"}});
        // The default would let another process listen on the same port.
        server.set_socket_options([](socket_t socket) {
            const int yes = 1;
            setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
        });
        server.set_keep_alive_max_count(1)
            .set_keep_alive_timeout(1)
            .set_read_timeout(1)
            .set_payload_max_length(1024);
        server.set_pre_routing_handler([this](const Request& request, Response& response) {
            if (isSameSecret(token, request.get_param_value("token")))
                return httplib::Server::HandlerResponse::Unhandled;
            response.status = Forbidden;
            response.set_content(
                "Open the whole address that the program printed, with its token.\n", "text/plain");
            return httplib::Server::HandlerResponse::Handled;
        });
        server.Get("/", [this](const Request&, Response& response) { sendPage(response); });
        server.Get("/update", [this](const Request& request, Response& response) {
            sendUpdate(request, response);
        });
        server.Post("/input", [this](const Request& request, Response& response) {
            const std::optional<UserInput> given = inputIn(request);
            const std::shared_ptr<Input> program = input.lock();
            response.status =
                given && program && program->receiveFromPage(*given) ? NoContent : BadRequest;
        });
    }

    const std::shared_ptr<const Recording> recording;
    const std::weak_ptr<Input> input; // The program's listeners must not outlive its Visualizer.
    const std::string token = makeToken();
    httplib::Server server;
    std::promise<void> stopped;
    std::shared_future<void> hasStopped = stopped.get_future();
    std::atomic<bool> isClosed = false;
    std::atomic<Real> lastUpdate = -Infinity; // By the wall clock.

private:
    void sendPage(Response& response) const {
        std::ostringstream page;
        writePage(page, recording->excerptSince({}), true);
        sendPlain(response, std::move(page).str(), "text/html; charset=utf-8");
    }

    void sendUpdate(const Request& request, Response& response) {
        lastUpdate = realTime();
        const auto field = [&](const char* name) {
            return numberIn<long long>(request, name).value_or(-1);
        };
        const Cursor cursor{field("epoch"), field("serial"), field("markCount"), field("part")};
        std::ostringstream data;
        writePageData(data, recording->excerptSince(cursor), true);
        sendPlain(response, std::move(data).str(), "application/json");
    }
};

LiveServer::LiveServer(std::shared_ptr<const Recording> recording,
                       const std::shared_ptr<Input>& input, int port)
    : site_(std::make_shared<Site>(std::move(recording), input)) {
    httplib::Server& server = site_->server;
    const int bound = port == 0                             ? server.bind_to_any_port(Loopback)
                      : server.bind_to_port(Loopback, port) ? port
                                                            : -1;
    if (bound < 0)
        fail("The live view cannot listen on port {} of {}. Give CAROM_PORT a free port, or leave "
             "it unset.",
             port, Loopback);
    address_ = fmt::format("http://{}:{}/?token={}", Loopback, bound, site_->token);
    input->setLiveAddress(address_);
    std::thread([site = site_] {
        site->server.listen_after_bind();
        site->stopped.set_value();
    }).detach();
    // Until it runs, stop() would do nothing.
    while (!server.is_running() && site_->hasStopped.wait_for(std::chrono::milliseconds(1)) ==
                                       std::future_status::timeout) {
    }
}

bool LiveServer::isWatched() const { return realTime() < site_->lastUpdate + 1; }

void LiveServer::close() noexcept {
    if (site_->isClosed.exchange(true)) return;
    if (const std::shared_ptr<Input> input = site_->input.lock()) input->setLiveAddress("");
    site_->server.stop();
    // A request that drags on, or the listener that is calling this, is not waited for.
    site_->hasStopped.wait_for(std::chrono::milliseconds(1500));
}

} // namespace carom::detail

#else

namespace carom::detail {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the other definition keeps them.
LiveServer::LiveServer(std::shared_ptr<const Recording>, const std::shared_ptr<Input>&, int) {
    fail("CAROM_VIEW is live, but Carom was built without the live view. Install "
         "libcpp-httplib-dev, and build it again.");
}

bool LiveServer::isWatched() const { return false; }
void LiveServer::close() noexcept {}

} // namespace carom::detail

#endif
