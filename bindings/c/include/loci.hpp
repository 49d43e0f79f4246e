// Genius Loci for C++17: ownership and results over loci.h, which documents each call and struct.
// It needs neither exceptions nor RTTI.

#ifndef LOCI_HPP
#define LOCI_HPP

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "loci.h"

// Xlib.h makes `Status` a macro. It is put back at the end of this file.
#pragma push_macro("Status")
#undef Status

namespace loci {

using Time = std::chrono::duration<LociTime, std::micro>;

// What `Result::value` throws.
class Error : public std::runtime_error {
public:
    Error(LociStatus code, const std::string &message) : std::runtime_error(message), status(code) {}
    LociStatus status;
};

// How a call ended. It keeps its own copy of the message, and allocates only on failure.
class [[nodiscard]] Status {
public:
    explicit Status(LociStatus code) : code_(code), message_(code == LOCI_STATUS_OK ? "" : loci_last_error()) {}

    explicit operator bool() const { return code_ == LOCI_STATUS_OK; }
    LociStatus code() const { return code_; }
    const std::string &message() const { return message_; }

    // On failure it throws `Error`, or where exceptions are off, prints the message and aborts.
    void value() const {
        if (*this) return;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        throw Error(code_, message_);
#else
        std::fprintf(stderr, "loci: %s\n", message_.c_str());
        std::abort();
#endif
    }

private:
    LociStatus code_;
    std::string message_;
};

// Its name for a program that includes Xlib.h.
using CallStatus = Status;

// A value, if the call succeeded.
template <class T> class [[nodiscard]] Result : public Status {
public:
    Result(Status status, T answer) : Status(std::move(status)), value_(std::move(answer)) {}

    const T &value() const & { return Status::value(), value_; }
    T &value() & { return Status::value(), value_; }
    T value() && { return Status::value(), std::move(value_); }

private:
    T value_;
};

// A view of any contiguous container, for the length of a call. From a pointer and a count, it fits an engine's own,
// or a list in a reading: `for (auto &plot : Span(plots->plots, plots->plot_count))`.
template <class T> struct Span {
    Span() = default;
    Span(T *first, size_t count) : data(first), size(count) {}
    template <class Container, class = std::enable_if_t<
                                   std::is_convertible_v<decltype(std::data(std::declval<Container &>())), T *>>>
    Span(Container &&all) : data(std::data(all)), size(std::size(all)) {}
    Span(const std::initializer_list<std::remove_const_t<T>> &all) : Span(std::data(all), all.size()) {}

    T *begin() const { return data; }
    T *end() const { return data + size; }

    T *data = nullptr;
    size_t size = 0;
};

// A text that ends with a 0, for the length of a call.
struct Text {
    Text(const char *text) : data(text) {}
    Text(const std::string &text) : data(text.c_str()) {}
    const char *data;
};

// Bytes or text from the library, held with no copy made.
class Buffer {
public:
    explicit Buffer(LociBuffer raw = {}) : raw_(raw) {}
    Buffer(Buffer &&other) noexcept : raw_(std::exchange(other.raw_, {})) {}
    Buffer &operator=(Buffer &&other) noexcept { return std::swap(raw_, other.raw_), *this; }
    ~Buffer() { loci_buffer_free(&raw_); }

    const char *data() const { return raw_.data ? raw_.data : ""; }
    size_t size() const { return raw_.size; }

private:
    LociBuffer raw_;
};

// 0 for a text that is not UTF-8.
inline LociSymbol symbol(Text text) {
    LociSymbol found = 0;
    loci_symbol(text.data, &found);
    return found;
}

inline std::string_view text_of(LociSymbol symbol) { return loci_symbol_text(symbol); }

inline LociFilter topics(std::initializer_list<LociTopic> wanted) {
    LociFilter filter{};
    for (LociTopic topic : wanted) filter.topics |= LOCI_TOPIC_BIT(topic);
    return filter;
}

namespace place {
inline LociPlace in(LociId holder) { return {holder, LOCI_WITHIN_MIDDLE, 0, {}, {}, 0}; }
inline LociPlace tile(LociId area, LociTile tile) { return {area, LOCI_WITHIN_TILE, 0, tile, {}, 0}; }
inline LociPlace anchor(LociId area, LociSymbol anchor) { return {area, LOCI_WITHIN_ANCHOR, anchor, {}, {}, 0}; }
inline LociPlace nearest(LociId area, LociPoint point) { return {area, LOCI_WITHIN_NEAR, 0, {}, point, 0}; }
} // namespace place

namespace inner {

inline LociCommand command(LociVerb verb, LociId subject, LociSymbol what = 0, LociPlace place = {}) {
    LociCommand made{};
    made.verb = verb, made.subject = subject, made.what = what, made.place = place;
    return made;
}

template <class Field> LociCommand set(LociCommand command, Field LociCommand::*field, Field value) {
    command.*field = value;
    return command;
}

// Calls a function whose last parameter is its answer, and makes a `T` of that.
template <class T, class Raw = T, class Function, class... Arguments>
Result<T> ask(Function function, Arguments... arguments) {
    Raw raw{};
    Status status(function(arguments..., &raw));
    return {std::move(status), T(raw)};
}

template <class Function, class... Arguments> Result<std::string> ask_text(Function function, Arguments... arguments) {
    LociBuffer raw{};
    Status status(function(arguments..., &raw));
    Buffer text(raw);
    return {std::move(status), std::string(text.data(), text.size())};
}

// Fills a vector from a function that says how much room it needs. One that is used again stops allocating.
template <class T, class Function, class... Arguments>
Status fill(std::vector<T> &all, Function function, Arguments... arguments) {
    for (size_t total = 0;;) {
        size_t room = all.size();
        Status status(function(arguments..., all.data(), room, &total));
        all.resize(total);
        if (total <= room) return status;
    }
}

template <class T> T *room_for(std::vector<T> &all, size_t count) { return all.resize(count), all.data(); }

struct Free {
    void operator()(LociWorld *world) const { loci_world_free(world); }
    void operator()(LociSimulation *sim) const { loci_simulation_free(sim); }
};

struct FreeReading {
    void operator()(const void *reading) const { loci_reading_free(reading); }
};

inline LociCommand setting(LociVerb verb, LociId thing, LociSymbol what, LociValueType type, double number = 0) {
    LociCommand made = command(verb, thing, what);
    made.value_type = type, made.number = number;
    return made;
}

} // namespace inner

// Owns a reading, such as a `LociPlots`, and all that it points to.
template <class T> using Reading = std::unique_ptr<const T, inner::FreeReading>;

// One for each `LociVerb`.
namespace command {
inline LociCommand observe(LociPlace from, uint32_t radius = 0) {
    return inner::set(inner::command(LOCI_VERB_OBSERVE, 0, 0, from), &LociCommand::radius, radius);
}
inline LociCommand leave(LociId area) { return inner::command(LOCI_VERB_LEAVE, area); }
inline LociCommand pin(LociId area) { return inner::command(LOCI_VERB_PIN, area); }
inline LociCommand unpin(LociId area) { return inner::command(LOCI_VERB_UNPIN, area); }
inline LociCommand detail(LociDetail level) {
    return inner::set(inner::command(LOCI_VERB_DETAIL, 0), &LociCommand::detail, uint32_t{level});
}
inline LociCommand spawn(LociSymbol kind, LociPlace at) { return inner::command(LOCI_VERB_SPAWN, 0, kind, at); }
inline LociCommand teleport(LociId thing, LociPlace to) { return inner::command(LOCI_VERB_TELEPORT, thing, 0, to); }
inline LociCommand give_goal(LociId actor, LociSymbol goal) { return inner::command(LOCI_VERB_GIVE_GOAL, actor, goal); }
inline LociCommand drop_goal(LociId actor, LociSymbol goal) { return inner::command(LOCI_VERB_DROP_GOAL, actor, goal); }
inline LociCommand suspend(LociId actor) { return inner::command(LOCI_VERB_SUSPEND, actor); }
inline LociCommand resume(LociId actor) { return inner::command(LOCI_VERB_RESUME, actor); }
inline LociCommand block(LociId gate_or_area, LociId other_area = 0) {
    return inner::set(inner::command(LOCI_VERB_BLOCK, gate_or_area), &LociCommand::target, other_area);
}
inline LociCommand unblock(LociId gate_or_area, LociId other_area = 0) {
    return inner::set(inner::command(LOCI_VERB_UNBLOCK, gate_or_area), &LociCommand::target, other_area);
}
inline LociCommand drive(LociId actor, Time patience) {
    return inner::set(inner::command(LOCI_VERB_DRIVE, actor), &LociCommand::patience, patience.count());
}
inline LociCommand release(LociId actor) { return inner::command(LOCI_VERB_RELEASE, actor); }
inline LociCommand report(LociId actor, LociPlace at) { return inner::command(LOCI_VERB_REPORT, actor, 0, at); }
inline LociCommand done(LociId actor, uint32_t ticket) {
    return inner::set(inner::command(LOCI_VERB_DONE, actor), &LociCommand::ticket, ticket);
}
inline LociCommand fail(LociId actor, uint32_t ticket) {
    return inner::set(inner::command(LOCI_VERB_FAIL, actor), &LociCommand::ticket, ticket);
}
inline LociCommand cancel(LociId actor) { return inner::command(LOCI_VERB_CANCEL, actor); }
inline LociCommand request(LociId player, LociSymbol what, LociId target, const LociId (&with)[LOCI_WITH_MAX] = {}) {
    LociCommand made = inner::set(inner::command(LOCI_VERB_REQUEST, player, what), &LociCommand::target, target);
    for (size_t index = 0; index < LOCI_WITH_MAX; ++index) made.with[index] = with[index];
    return made;
}
inline LociCommand unshow(LociId actor) { return inner::command(LOCI_VERB_UNSHOW, actor); }
inline LociCommand travel(LociId player, LociId to) {
    return inner::set(inner::command(LOCI_VERB_TRAVEL, player), &LociCommand::target, to);
}
inline LociCommand join(LociId player, LociSymbol role, LociId site) {
    return inner::set(inner::command(LOCI_VERB_JOIN, player, role), &LociCommand::target, site);
}
inline LociCommand quit(LociId player, LociSymbol role) { return inner::command(LOCI_VERB_QUIT, player, role); }
inline LociCommand set_truth(LociId thing, LociSymbol prop, bool truth) {
    return inner::setting(LOCI_VERB_SET, thing, prop, LOCI_VALUE_TYPE_TRUTH, truth);
}
inline LociCommand set_number(LociId thing, LociSymbol prop, double number) {
    return inner::setting(LOCI_VERB_SET, thing, prop, LOCI_VALUE_TYPE_NUMBER, number);
}
// A text that is not UTF-8 makes a command that is refused.
inline LociCommand set_text(LociId thing, LociSymbol prop, Text text) {
    LociCommand made = inner::setting(LOCI_VERB_SET, thing, prop, LOCI_VALUE_TYPE_TEXT);
    if (loci_symbol(text.data, &made.text) != LOCI_STATUS_OK) made.text = UINT32_MAX;
    return made;
}
inline LociCommand set_thing(LociId thing, LociSymbol prop, LociId other) {
    return inner::set(inner::setting(LOCI_VERB_SET, thing, prop, LOCI_VALUE_TYPE_THING), &LociCommand::target, other);
}
inline LociCommand set_toward(LociId thing, LociSymbol prop, LociId other, double number) {
    LociCommand made = inner::setting(LOCI_VERB_SET_TOWARD, thing, prop, LOCI_VALUE_TYPE_NUMBER, number);
    return inner::set(made, &LociCommand::target, other);
}
inline LociCommand set_goods(LociId thing, LociSymbol good, uint64_t amount) {
    return inner::setting(LOCI_VERB_SET_GOODS, thing, good, LOCI_VALUE_TYPE_NUMBER, static_cast<double>(amount));
}
} // namespace command

// Owns a `LociWorld`. One that is empty or moved from fails every call.
class World {
public:
    using Settings = Span<const char *const>;

    World() = default;
    explicit World(LociWorld *owned) : raw_(owned) {}
    LociWorld *get() const { return raw_.get(); }

    static Result<World> built_in(Text name, Settings settings = {}) {
        return inner::ask<World, LociWorld *>(loci_world_built_in, name.data, settings.data, settings.size);
    }
    static Result<World> from_path(Text path, Settings settings = {}) {
        return inner::ask<World, LociWorld *>(loci_world_from_path, path.data, settings.data, settings.size);
    }
    static Result<World> from_files(Span<const LociFile> files, Settings settings = {}) {
        return inner::ask<World, LociWorld *>(loci_world_from_files, files.data, files.size, settings.data,
                                              settings.size);
    }
    Result<World> with_pack(Text pack) const {
        return inner::ask<World, LociWorld *>(loci_world_with_pack, get(), pack.data);
    }
    Result<World> with_pack(Text name, std::string_view toml) const {
        LociFile pack{name.data, toml.data(), toml.size()};
        return inner::ask<World, LociWorld *>(loci_world_with_pack_file, get(), &pack);
    }
    Result<std::string> warnings() const { return inner::ask_text(loci_world_warnings, get()); }
    Result<LociSpace> space() const { return inner::ask<LociSpace>(loci_world_space, get()); }
    Result<LociSymbol> host(Text table) const { return inner::ask<LociSymbol>(loci_world_host, get(), table.data); }

private:
    std::unique_ptr<LociWorld, inner::Free> raw_;
};

// Has a simulation on a thread of its own, until it is stopped or destroyed. The `Simulation` is its view meanwhile.
// Each request returns its number, which a `Notice` may give. It fails every call once its simulation is freed.
class Runner {
public:
    // What a request has spawned, or why it was refused.
    struct Notice {
        uint64_t request;
        LociId spawned;
        LociStatus status;
        std::string message;
    };

    explicit Runner(LociSimulation *running = nullptr) : raw_(running) {}

    Result<uint64_t> advance(Time span) { return inner::ask<uint64_t>(loci_runner_advance, get(), span.count()); }
    Result<uint64_t> submit(const LociCommand &command) { return submit_all({&command, 1}); }
    Result<uint64_t> submit(Text line) { return inner::ask<uint64_t>(loci_runner_submit_text, get(), line.data); }
    Result<uint64_t> submit_all(Span<const LociCommand> commands) {
        return inner::ask<uint64_t>(loci_runner_submit, get(), commands.data, commands.size);
    }
    Result<uint64_t> show(LociId actor, Span<const LociId> seen) {
        return inner::ask<uint64_t>(loci_runner_show, get(), actor, seen.data, seen.size);
    }
    Result<size_t> backlog() const { return inner::ask<size_t>(loci_runner_backlog, get()); }
    Status refresh() { return Status(loci_runner_refresh(get())); }
    Status wait() { return Status(loci_runner_wait(get())); }
    // Takes notices until none is left. It works after `stop` too.
    template <class Hear> Status each_notice(Hear &&hear) {
        for (LociNotice notice;;) {
            Status status(loci_runner_notice(get(), &notice));
            if (notice.request == 0) return status;
            Buffer message(notice.message);
            hear(Notice{notice.request, notice.spawned, notice.status, {message.data(), message.size()}});
        }
    }
    Status stop() {
        const bool was_running = std::exchange(raw_.get_deleter().is_running, false);
        return Status(was_running ? loci_runner_stop(get()) : LOCI_STATUS_OK);
    }

private:
    struct Stop {
        Stop() : is_running(true) {}
        void operator()(LociSimulation *sim) const {
            if (is_running) loci_runner_stop(sim);
        }
        bool is_running;
    };

    LociSimulation *get() const { return raw_.get(); }

    std::unique_ptr<LociSimulation, Stop> raw_;
};

// Owns a `LociSimulation`. One that is empty or moved from fails every call.
class Simulation {
public:
    using Ids = Span<const LociId>;

    Simulation() = default;
    explicit Simulation(LociSimulation *owned) : raw_(owned) {}
    LociSimulation *get() const { return raw_.get(); }

    static Result<Simulation> start(const World &world, uint64_t seed) {
        return inner::ask<Simulation, LociSimulation *>(loci_simulation_new, world.get(), seed);
    }
    static Result<Simulation> from_bytes(const void *bytes, size_t size, const World &patched = {}) {
        return inner::ask<Simulation, LociSimulation *>(loci_simulation_from_bytes, bytes, size, patched.get());
    }
    static Result<Simulation> from_path(Text path, const World &patched = {}) {
        return inner::ask<Simulation, LociSimulation *>(loci_simulation_from_path, path.data, patched.get());
    }
    Result<Simulation> copy() const { return inner::ask<Simulation, LociSimulation *>(loci_simulation_copy, get()); }
    Result<Buffer> save() const { return inner::ask<Buffer, LociBuffer>(loci_save_bytes, get()); }
    Status save(Text path) const { return Status(loci_save_path(get(), path.data)); }
    Result<World> world() const { return inner::ask<World, LociWorld *>(loci_current_world, get()); }
    Status change_world(const World &patched) { return Status(loci_change_world(get(), patched.get())); }
    Result<LociId> carry(LociId id) const {
        Status status(loci_carry(get(), &id, 1));
        return {std::move(status), id};
    }
    Status carry_all(Span<LociId> ids) const { return Status(loci_carry(get(), ids.data, ids.size)); }
    Result<std::string> migration() const { return inner::ask_text(loci_migration, get()); }
    Result<std::string> migration_json() const { return inner::ask_text(loci_migration_json, get()); }
    Result<uint64_t> hash() const { return inner::ask<uint64_t>(loci_hash, get()); }
    Status set_threads(uint32_t count) { return Status(loci_set_threads(get(), count)); }
    Result<uint32_t> threads() const { return inner::ask<uint32_t>(loci_threads, get()); }
    Result<Runner> start_runner() {
        Status status(loci_runner_start(get()));
        Runner runner(status ? get() : nullptr);
        return {std::move(status), std::move(runner)};
    }
    Status record_costs(LociCosting costing) { return Status(loci_record_costs(get(), costing)); }
    Result<Reading<LociCosts>> costs() const { return reading<LociCosts>(loci_costs); }
    Result<double> least_time_on(uint32_t cores) const { return inner::ask<double>(loci_least_time_on, get(), cores); }

    Status advance(Time span) { return Status(loci_advance(get(), span.count())); }
    Result<LociProgress> advance_within(Time span, Time budget) {
        return inner::ask<LociProgress>(loci_advance_within, get(), span.count(), budget.count());
    }
    Status allow_trailing(Time most) { return Status(loci_allow_trailing(get(), most.count())); }
    Status settle() { return Status(loci_settle(get())); }
    Result<std::optional<LociEvent>> skip(Time span, const LociFilter &until) {
        LociEvent event{};
        Status status(loci_skip(get(), span.count(), &until, &event));
        return {std::move(status), event.topic == LOCI_TOPIC_NONE ? std::nullopt : std::optional(event)};
    }
    Result<Time> now() const { return inner::ask<Time, LociTime>(loci_now, get()); }
    Result<std::string> date() const { return inner::ask_text(loci_date, get()); }

    // These two return the id of what they have spawned, or 0.
    Result<LociId> submit(const LociCommand &command) {
        LociReceipt receipt{};
        Status status(loci_submit(get(), &command, 1, &receipt));
        return {std::move(status), receipt.spawned};
    }
    Result<LociId> submit(Text line) { return inner::ask<LociId>(loci_submit_text, get(), line.data); }
    Status submit_all(Span<const LociCommand> commands) {
        return Status(loci_submit(get(), commands.data, commands.size, nullptr));
    }
    Status submit_all(Span<const LociCommand> commands, std::vector<LociReceipt> &receipts) {
        return Status(loci_submit(get(), commands.data, commands.size, inner::room_for(receipts, commands.size)));
    }
    Status show(LociId actor, Ids seen) { return Status(loci_show(get(), actor, seen.data, seen.size)); }

    Result<LociSubscription> subscribe(const LociFilter &filter) {
        return inner::ask<LociSubscription>(loci_subscribe, get(), &filter);
    }
    Status unsubscribe(LociSubscription subscription) { return Status(loci_unsubscribe(get(), subscription)); }
    Result<size_t> drain_events(Span<LociEvent> room) {
        return inner::ask<size_t>(loci_drain_events, get(), room.data, room.size);
    }
    // Drains until none is left. `hear` may submit commands, and ask about the event that it is given.
    template <class Hear> Status each_event(Hear &&hear) {
        for (LociEvent events[32];;) {
            size_t count = 0;
            Status status(loci_drain_events(get(), events, std::size(events), &count));
            if (count == 0) return status;
            for (size_t index = 0; index < count; ++index) hear(std::as_const(events[index]));
        }
    }
    Result<std::string> event_json(const LociEvent &event) const {
        return inner::ask_text(loci_event_json, get(), &event);
    }
    Result<LociValue> event_value(const LociEvent &event, LociSymbol name) const {
        return inner::ask<LociValue>(loci_event_value, get(), &event, name);
    }
    Result<Reading<LociFact>> event_fact(const LociEvent &event) const {
        return reading<LociFact>(loci_event_fact, &event);
    }
    Result<Reading<LociPlotEvent>> event_plot(const LociEvent &event) const {
        return reading<LociPlotEvent>(loci_event_plot, &event);
    }

    Result<LociId> find(Text name) const { return inner::ask<LociId>(loci_find, get(), name.data); }
    Status find(Span<const char *const> names, std::vector<LociId> &ids) const {
        return Status(loci_find_all(get(), names.data, names.size, inner::room_for(ids, names.size)));
    }
    Status select(const LociQuery &query, std::vector<LociId> &ids) const {
        return inner::fill(ids, loci_select, get(), &query);
    }
    Result<LociThing> read(LociId id) const { return inner::ask<LociThing>(loci_read, get(), &id, size_t{1}); }
    Status read(Ids ids, std::vector<LociThing> &things) const {
        return Status(loci_read(get(), ids.data, ids.size, inner::room_for(things, ids.size)));
    }
    Result<LociMotion> motion(LociId id) const { return inner::ask<LociMotion>(loci_motions, get(), &id, size_t{1}); }
    Status motions(Ids ids, std::vector<LociMotion> &all) const {
        return Status(loci_motions(get(), ids.data, ids.size, inner::room_for(all, ids.size)));
    }
    Status route(LociId actor, std::vector<LociWaypoint> &all) const {
        return inner::fill(all, loci_route, get(), actor);
    }
    Result<LociJourney> journey(LociId id) const {
        return inner::ask<LociJourney>(loci_journeys, get(), &id, size_t{1});
    }
    Status journeys(Ids ids, std::vector<LociJourney> &all) const {
        return Status(loci_journeys(get(), ids.data, ids.size, inner::room_for(all, ids.size)));
    }
    Status roles(LociId actor, std::vector<LociRole> &all) const { return inner::fill(all, loci_roles, get(), actor); }
    Result<LociPlace> place_at(LociPoint point) const { return inner::ask<LociPlace>(loci_place_at, get(), &point); }
    Result<LociValue> evaluate(Text expression) const {
        return inner::ask<LociValue>(loci_evaluate, get(), expression.data);
    }
    Result<LociValue> prop(LociId id, LociSymbol name) const {
        return inner::ask<LociValue>(loci_props, get(), &id, size_t{1}, name);
    }
    Status props(Ids ids, LociSymbol name, std::vector<LociValue> &values) const {
        return Status(loci_props(get(), ids.data, ids.size, name, inner::room_for(values, ids.size)));
    }
    Result<LociValue> toward(LociId id, LociSymbol name, LociId other) const {
        return inner::ask<LociValue>(loci_toward, get(), &id, size_t{1}, name, other);
    }
    Result<uint64_t> goods(LociId id, LociSymbol good) const {
        return inner::ask<uint64_t>(loci_goods, get(), &id, size_t{1}, good);
    }
    Status goods(Ids ids, LociSymbol good, std::vector<uint64_t> &amounts) const {
        return Status(loci_goods(get(), ids.data, ids.size, good, inner::room_for(amounts, ids.size)));
    }
    Status offers(LociId actor, LociId target, std::vector<LociOffer> &all) const {
        return inner::fill(all, loci_offers, get(), actor, target);
    }
    Result<std::string> obstacle(LociId actor, LociId target, LociSymbol what) const {
        return inner::ask_text(loci_obstacle, get(), actor, target, what);
    }
    Result<std::string> name(LociId id) const { return inner::ask_text(loci_name, get(), id); }
    Result<std::string> given_name(LociId id) const { return inner::ask_text(loci_given_name, get(), id); }
    Result<std::string> state_json(LociId id = 0) const { return inner::ask_text(loci_state_json, get(), id); }
    Result<std::string> history_json(LociId id = 0) const { return inner::ask_text(loci_history_json, get(), id); }
    Result<std::string> why(LociId actor) const { return inner::ask_text(loci_why, get(), actor); }
    Result<std::string> recall(LociId actor, const LociRecall &question = {}) const {
        return inner::ask_text(loci_recall, get(), actor, &question);
    }
    Result<Reading<LociRecollection>> recollect(LociId actor, const LociRecall &question = {}) const {
        return reading<LociRecollection>(loci_recollect, actor, &question);
    }
    Result<Reading<LociHistory>> history(LociId id = 0) const { return reading<LociHistory>(loci_history, id); }
    Result<Reading<LociPlots>> plots() const { return reading<LociPlots>(loci_plots); }
    Result<std::string> plots_json() const { return inner::ask_text(loci_plots_json, get()); }

    Status start_journal() { return Status(loci_start_journal(get())); }
    Status stop_journal() { return Status(loci_stop_journal(get())); }
    Result<std::string> journal() const { return inner::ask_text(loci_journal, get()); }
    Status replay(Text script) { return Status(loci_replay(get(), script.data)); }

private:
    template <class T, class Function, class... Arguments>
    Result<Reading<T>> reading(Function function, Arguments... arguments) const {
        return inner::ask<Reading<T>, const T *>(function, get(), arguments...);
    }

    std::unique_ptr<LociSimulation, inner::Free> raw_;
};

} // namespace loci

#pragma pop_macro("Status")

#endif // LOCI_HPP
