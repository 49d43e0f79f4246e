// The wrapper's side of what fair.c tests, in a program that has Xlib's macros, as a game on Linux may.

#include <X11/Xlib.h>

#include "loci.hpp"

#include <X11/Xutil.h>

#include <cmath>

#define CHECK(condition) check(static_cast<bool>(condition), #condition, __LINE__)

using namespace std::chrono_literals;
using loci::symbol;
namespace command = loci::command;

static_assert(std::is_same_v<Status, int>, "Xlib's macro is put back");

namespace {

void check(bool holds, const char *condition, int line) {
    if (holds) return;
    std::fprintf(stderr, "fair.cpp:%d: not so: %s\n", line, condition);
    std::exit(EXIT_FAILURE);
}

bool is_refused(const loci::CallStatus &status, LociStatus code) {
    try {
        status.value();
    } catch (const loci::Error &error) {
        return error.status == code && !status.message().empty();
    }
    return false;
}

struct Fair : loci::Simulation {
    const loci::World &world;

    LociId operator[](const char *name) const { return find(name).value(); }

    LociEvent skip_to(LociTopic topic, const char *about) {
        LociFilter until = loci::topics({topic});
        until.about = (*this)[about];
        return skip(1h, until).value().value();
    }
};

void setting(Fair &sim) {
    const LociId ann = sim["ann"];
    const std::string motto = "'\"; remove bell";
    sim.submit_all({command::set_truth(ann, symbol("merry"), true), command::set_number(ann, symbol("luck"), -2.5),
                    command::set_text(ann, symbol("motto"), motto), command::set_thing(ann, symbol("friend"), sim["bob"]),
                    command::set_toward(ann, symbol("owed"), sim["cy"], 7),
                    command::set_goods(sim["stall"], symbol("coal"), 9)})
        .value();
    CHECK(sim.evaluate("ann.merry and ann.friend == bob").value().number == 1);
    CHECK(sim.evaluate("ann.luck + ann.owed(cy) + stall.coal").value().number == 13.5);
    CHECK(loci::text_of(sim.evaluate("ann.motto").value().text) == motto);
    LociQuery unlucky{};
    unlucky.matching = symbol("self.luck < 0");
    std::vector<LociId> found;
    CHECK(sim.select(unlucky, found) && found == std::vector{ann});

    CHECK(is_refused(sim.submit(command::set_text(ann, symbol("motto"), "\xff")), LOCI_STATUS_BAD_ARGUMENT));
    CHECK(is_refused(sim.submit(command::set_goods(ann, symbol("coal"), UINT64_MAX)), LOCI_STATUS_REFUSED));
    CHECK(is_refused(sim.evaluate("nobody.luck"), LOCI_STATUS_REFUSED));
}

void carrying(Fair &sim) {
    std::vector ids{sim["ann"], sim["bench"]};
    sim.submit("do remove bench").value();
    sim.change_world(sim.world.with_pack("salt.toml", "goods.salt = {}").value()).value();
    CHECK(is_refused(sim.read(ids[0]), LOCI_STATUS_NO_SUCH_THING) && sim.carry(ids[0]).value() == sim["ann"]);
    CHECK(is_refused(sim.carry_all(ids), LOCI_STATUS_NO_SUCH_THING) && ids[0] == sim["ann"] && ids[1] == 0);
}

void moving(Fair &sim) {
    CHECK(sim.world.space().value().units_per_tile == 100);
    sim.advance(1500ms).value();
    std::vector<LociMotion> motions;
    std::vector<LociWaypoint> route;
    CHECK(sim.motion(sim["walker"]).value().point.x == 1300);
    CHECK(sim.motions({sim["walker"], sim["gong"]}, motions) && motions[0].speed == 100 && motions[1].facing == 90);
    CHECK(sim.route(sim["walker"], route) && route.size() == 2 && route[1].point.x == 1450);
    sim.advance(148500ms).value();
    std::vector<LociJourney> journeys;
    CHECK(sim.journey(sim["carter"]).value().progress == 0.25);
    CHECK(sim.journeys({sim["ann"], sim["carter"]}, journeys) && !journeys[0].to.area && journeys[1].to.area == sim["mill"]);

    const LociId hero = sim.submit(command::spawn(symbol("player"), sim.place_at({1410, 2290, 0}).value())).value();
    sim.submit(command::join(hero, symbol("sitter"), sim["stall"])).value();
    std::vector<LociRole> roles;
    CHECK(sim.read(hero).value().position.tile.x == 4 && sim.roles(hero, roles) && roles.at(0).slot == sim["bench"]);
    CHECK(is_refused(sim.motion(12345), LOCI_STATUS_NO_SUCH_THING));
    CHECK(is_refused(sim.route(12345, route), LOCI_STATUS_NO_SUCH_THING) && route.empty());
    CHECK(is_refused(sim.place_at({NAN, 0, 0}), LOCI_STATUS_BAD_ARGUMENT));
}

void stories_and_costs(Fair &sim) {
    CHECK(is_refused(sim.costs(), LOCI_STATUS_REFUSED));
    sim.record_costs(LOCI_COSTING_SETTLEMENTS).value();
    sim.advance(15min).value();
    CHECK(sim.costs().value()->settlement_count == 2 && sim.least_time_on(1).value() > 0);
    CHECK(sim.event_plot(sim.skip_to(LOCI_TOPIC_FIRED, "bob")).value()->transition == symbol("report"));
    const LociEvent heard = sim.skip_to(LOCI_TOPIC_HEARD, "cy");
    CHECK(std::string(sim.event_fact(heard).value()->says) == "bob hit ann");
    CHECK(is_refused(sim.event_plot(heard), LOCI_STATUS_BAD_ARGUMENT));
    CHECK(sim.history().value()->annals[0].known_by == 5);
    CHECK(sim.recollect(sim["cy"]).value()->opinions[0].of == sim["bob"]);
    CHECK(is_refused(sim.recollect(sim["bell"]), LOCI_STATUS_REFUSED));

    // It outlives the simulation that it was read from.
    const loci::Reading<LociPlots> plots = sim.copy().value().plots().value();
    std::string names;
    for (const LociPlot &plot : loci::Span(plots->plots, plots->plot_count)) names += loci::text_of(plot.name);
    CHECK(names == "casewake");
}

void running(Fair &sim) {
    loci::Runner runner = sim.start_runner().value();
    CHECK(is_refused(sim.start_runner(), LOCI_STATUS_REFUSED) && is_refused(sim.advance(1s), LOCI_STATUS_REFUSED));
    runner.advance(1min).value();
    const uint64_t wrong = runner.submit("suspend nobody").value();
    runner.submit(command::spawn(symbol("bell"), loci::place::in(sim["mill"]))).value();
    runner.show(sim["bob"], {sim["bell"]}).value();
    CHECK(sim.now().value() == 0s && runner.refresh() && runner.wait() && sim.now().value() == 1min);
    CHECK(runner.backlog().value() == 0 && runner.stop());
    std::vector<loci::Runner::Notice> notices;
    runner.each_notice([&](loci::Runner::Notice notice) { notices.push_back(std::move(notice)); }).value();
    CHECK(notices.size() == 2 && notices[0].request == wrong && notices[0].message.find("nobody") != std::string::npos);
    CHECK(notices[1].spawned == sim["mill/spawned-1"]);

    // One that is destroyed finishes its work and gives the simulation back.
    sim.start_runner().value().advance(1min).value();
    CHECK(sim.advance(1min) && sim.now().value() == 3min);
    loci::Runner orphan = sim.copy().value().start_runner().value();
    CHECK(is_refused(orphan.advance(1s), LOCI_STATUS_BAD_HANDLE));
    CHECK(is_refused(loci::Runner().wait(), LOCI_STATUS_NULL_POINTER));
}

} // namespace

int main(int count, char **arguments) {
    const loci::World world = loci::World::from_path(arguments[count - 1]).value();
    for (auto test : {setting, carrying, moving, stories_and_costs, running}) {
        Fair sim{loci::Simulation::start(world, 1).value(), world};
        test(sim);
    }
}
