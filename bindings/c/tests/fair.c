// Setters, ids over patches, motion, memories, plots, costs and the runner, in the world whose path is its argument.

#include "check.h"

static LociWorld *fair;

static int is_at(LociPoint point, double x, double y, double z) { return point.x == x && point.y == y && point.z == z; }

static LociValue evaluate(const char *expression) {
    LociValue value;
    OK(loci_evaluate(sim, expression, &value));
    return value;
}

static LociCommand setting(const char *prop, LociValueType type, double number) {
    return (LociCommand){
        .verb = LOCI_VERB_SET, .subject = find("ann"), .what = symbol(prop), .value_type = type, .number = number};
}

static LociEvent skip_to(LociTopic topic, const char *about) {
    LociFilter until = {.topics = LOCI_TOPIC_BIT(topic), .about = find(about)};
    LociEvent event;
    OK(loci_skip(sim, LOCI_HOUR, &until, &event));
    CHECK(event.topic == topic);
    return event;
}

static void props_and_goods_are_set_and_replayed(void) {
    const char *motto = "'\"; remove bell # \n\xc3\xa9";
    LociCommand all[] = {
        setting("merry", LOCI_VALUE_TYPE_TRUTH, 1), setting("luck", LOCI_VALUE_TYPE_NUMBER, -2.5),
        setting("motto", LOCI_VALUE_TYPE_TEXT, 0), setting("friend", LOCI_VALUE_TYPE_THING, 0),
        {.verb = LOCI_VERB_SET_TOWARD, .subject = find("ann"), .what = symbol("owed"), .target = find("cy"), .number = 7},
        {.verb = LOCI_VERB_SET_GOODS, .subject = find("stall"), .what = symbol("coal"), .number = 9},
    };
    all[2].text = symbol(motto), all[3].target = find("bob");
    OK(loci_start_journal(sim));
    OK(loci_submit(sim, all, 6, NULL));
    CHECK(evaluate("ann.merry").type == LOCI_VALUE_TYPE_TRUTH && evaluate("ann.merry").number == 1);
    CHECK(evaluate("ann.luck + ann.owed(cy) + stall.coal").number == 13.5);
    CHECK(evaluate("ann.motto").text == symbol(motto) && evaluate("ann.friend").thing == find("bob"));

    LociQuery unlucky = {.matching = symbol("self.luck < 0")};
    LociId found;
    size_t total;
    OK(loci_select(sim, &unlucky, &found, 1, &total));
    CHECK(total == 1 && found == find("ann"));
    OK(submit(setting("friend", LOCI_VALUE_TYPE_THING, 0)));
    CHECK(evaluate("ann.friend.luck").type == LOCI_VALUE_TYPE_NONE);

    LociBuffer journal;
    LociSimulation *played = sim;
    uint64_t wanted = hash();
    OK(loci_journal(sim, &journal));
    OK(loci_simulation_new(fair, 1, &sim));
    OK(loci_replay(sim, journal.data));
    CHECK(freed_has(&journal, "set stall.coal = 9") && hash() == wanted);
    loci_simulation_free(played);
}

static void wrong_settings_and_expressions(void) {
    LociCommand goods = {.verb = LOCI_VERB_SET_GOODS, .subject = find("stall"), .what = symbol("coal"), .number = 11};
    REFUSED(submit(goods), REFUSED, "room");
    goods.number = -1;
    REFUSED(submit(goods), BAD_ARGUMENT, "no amount");
    REFUSED(submit(setting("luck", LOCI_VALUE_TYPE_NUMBER, NAN)), BAD_ARGUMENT, "NaN");
    REFUSED(submit(setting("luck", LOCI_VALUE_TYPE_NONE, 1)), BAD_ARGUMENT, "value_type");
    REFUSED(submit(setting("luck", LOCI_VALUE_TYPE_TEXT, 0)), REFUSED, "a number");
    REFUSED(submit(setting("lcuk", LOCI_VALUE_TYPE_NUMBER, 1)), REFUSED, "luck");
    LociCommand stale = setting("friend", LOCI_VALUE_TYPE_THING, 0);
    stale.target = 12345;
    REFUSED(submit(stale), NO_SUCH_THING, "stale");

    LociValue value;
    LociQuery query = {.matching = symbol("self.lcuk > 1")};
    size_t total;
    REFUSED(loci_evaluate(sim, "ann.luck +", &value), REFUSED, "expected");
    REFUSED(loci_evaluate(sim, NULL, &value), NULL_POINTER, "`expression`");
    REFUSED(loci_select(sim, &query, NULL, 0, &total), REFUSED, "lcuk");
}

static void ids_are_carried_over_a_patch(void) {
    const char *text = "thing.anvil = { kind = 'bell', in = 'green', at = 'x' }";
    LociFile pack = {"anvil.toml", text, strlen(text)};
    LociId ids[] = {find("ann"), find("bench"), 0, find("mill"), 12345};
    LociWorld *patched;
    OK(loci_submit_text(sim, "do remove bench", NULL));
    OK(loci_world_with_pack_file(fair, &pack, &patched));
    OK(loci_change_world(sim, patched));
    loci_world_free(patched);
    CHECK(ids[0] != find("ann"));
    REFUSED(loci_carry(sim, ids, 5), NO_SUCH_THING, "ids[1]: `bench` has been removed (and 1 more");
    CHECK(ids[0] == find("ann") && !ids[1] && !ids[2] && ids[3] == find("mill") && !ids[4]);
    OK(loci_carry(sim, ids, 5));
    REFUSED(loci_carry(sim, NULL, 1), NULL_POINTER, "`ids`");
}

static void things_move_in_the_games_space(void) {
    LociSpace space;
    OK(loci_world_space(fair, &space));
    CHECK(space.units_per_tile == 100 && space.flags == (LOCI_SPACE_Z_UP | LOCI_SPACE_LEFT_HANDED));
    OK(loci_advance(sim, 1500 * LOCI_MILLISECOND));
    LociId ids[] = {find("walker"), find("gong"), find("carter"), 12345}, green = find("green");
    LociMotion motions[4];
    REFUSED(loci_motions(sim, ids, 4, motions), NO_SUCH_THING, "ids[3]");
    CHECK(motions[0].area == green && is_at(motions[0].point, 1300, 2150, 0) && is_at(motions[0].velocity, 100, 0, 0));
    CHECK(motions[0].speed == 100 && motions[0].flags == LOCI_MOTION_HAS_FACING && motions[0].facing == 0);
    CHECK(is_at(motions[1].point, 9150, 2250, 0) && motions[1].speed == 0 && motions[1].facing == 90);

    LociWaypoint next;
    size_t total;
    OK(loci_route(sim, ids[0], &next, 1, &total));
    CHECK(total == 2 && next.area == green && is_at(next.point, 1350, 2150, 0) && next.arrives == 2 * LOCI_SECOND);
    REFUSED(loci_route(sim, 12345, &next, 1, &total), NO_SUCH_THING, "stale");

    LociJourney journeys[4];
    OK(loci_advance(sim, 148500 * LOCI_MILLISECOND));
    REFUSED(loci_journeys(sim, ids, 4, journeys), NO_SUCH_THING, "ids[3]");
    CHECK(!journeys[0].from.area && journeys[2].from.area == green && journeys[2].to.area == find("mill"));
    CHECK(journeys[2].departed == 0 && journeys[2].arrives == 10 * LOCI_MINUTE && journeys[2].progress == 0.25);
}

static void a_player_is_put_at_a_point_and_takes_a_seat(void) {
    LociCommand spawn = {.verb = LOCI_VERB_SPAWN, .what = symbol("player")};
    LociReceipt receipt;
    REFUSED(loci_place_at(sim, &(LociPoint){0, INFINITY, 0}, &spawn.place), BAD_ARGUMENT, "not a position");
    OK(loci_place_at(sim, &(LociPoint){1410, 2290, 30}, &spawn.place));
    OK(loci_submit(sim, &spawn, 1, &receipt));
    LociPosition at = thing("green/spawned-1").position;
    CHECK(spawn.place.holder == find("green") && at.tile.x == 4 && at.tile.y == 2 && is_at(at.point, 1450, 2250, 0));

    LociRole role;
    size_t total;
    OK(loci_submit_text(sim, "join green/spawned-1 sitter at stall", NULL));
    OK(loci_roles(sim, receipt.spawned, &role, 1, &total));
    CHECK(total == 1 && role.role == symbol("sitter") && role.specialist == symbol("seating"));
    CHECK(role.site == find("stall") && role.slot == find("bench") && role.slot_number == 1);
    REFUSED(loci_roles(sim, receipt.spawned, NULL, 1, &total), NULL_POINTER, "`roles`");
}

static void check_brawl(const LociFact *fact) {
    CHECK(fact->what == symbol("brawl") && fact->at == 1205 * LOCI_SECOND && fact->area == find("green"));
    CHECK(fact->part_count == 2 && fact->parts[1].part == symbol("victim") && fact->parts[1].thing == find("ann"));
    CHECK(strcmp(fact->says, "bob hit ann") == 0);
}

static void memories_need_no_json(void) {
    LociEvent heard = skip_to(LOCI_TOPIC_HEARD, "cy");
    const LociFact *fact;
    const LociPlotEvent *none;
    OK(loci_event_fact(sim, &heard, &fact));
    REFUSED(loci_event_plot(sim, &heard, &none), BAD_ARGUMENT, "not a plot's");
    check_brawl(fact);
    loci_reading_free(fact);
    loci_reading_free(fact);
    loci_reading_free(none);

    const LociRecollection *memory;
    LociRecall question = {.about = find("bob")};
    OK(loci_recollect(sim, find("cy"), &question, &memory));
    const LociEpisode *told = memory->episodes;
    CHECK(memory->episode_count == 1 && told->how == LOCI_EXPERIENCE_TOLD && told->what == symbol("brawl"));
    CHECK(told->from == heard.time && told->area == find("mill") && strstr(told->text, "ann told me"));
    CHECK(told->told_by_count == 1 && told->told_by[0] == find("ann"));
    CHECK(told->meeting_count == 2 && told->meetings[1].actor == find("carter"));
    CHECK(memory->opinion_count == 1 && memory->opinions[0].of == find("bob") && memory->opinions[0].number < -39);
    CHECK(memory->last_seen->holder == find("green") && strstr(memory->text, memory->last_seen->text));
    check_brawl(told->fact);
    loci_reading_free(memory);

    const LociHistory *history;
    OK(loci_history(sim, find("green"), &history));
    CHECK(history->annal_count == 1 && history->annals[0].known_by == 5 && !strcmp(history->annals[0].date, "day 1"));
    check_brawl(&history->annals[0].fact);
    loci_reading_free(history);
    REFUSED(loci_history(sim, 12345, &history), NO_SUCH_THING, "stale");

    OK(loci_advance(sim, 71 * LOCI_HOUR));
    OK(loci_recollect(sim, find("walker"), &(LociRecall){0}, &memory));
    CHECK(memory->routine_count == 1 && memory->routines[0].what == symbol("ringing") && !memory->last_seen);
    CHECK(memory->routines[0].daily == 4 * LOCI_HOUR && memory->episode_count > 1);
    loci_reading_free(memory);
    OK(loci_recollect(sim, find("walker"), &(LociRecall){.flags = LOCI_RECALL_NEWS}, &memory));
    CHECK(memory->episode_count == 1 && memory->episodes[0].how == LOCI_EXPERIENCE_SAW);
    loci_reading_free(memory);
    REFUSED(loci_recollect(sim, find("bell"), &question, &memory), REFUSED, "not an actor");
    REFUSED(loci_recollect(sim, find("cy"), &(LociRecall){.flags = 2}, &memory), BAD_ARGUMENT, "unknown bits");
}

static void plots_need_no_json(void) {
    const LociPlots *early, *late;
    OK(loci_advance(sim, LOCI_MINUTE));
    OK(loci_plots(sim, &early));
    LociEvent fired = skip_to(LOCI_TOPIC_FIRED, "bob");
    OK(loci_plots(sim, &late));

    const LociPlot *wake = &early->plots[1];
    const LociTransition *scene = wake->transitions;
    CHECK(early->plot_count == 2 && wake->name == symbol("wake") && !wake->flags && !*wake->failure);
    CHECK(wake->cast_count == 1 && wake->cast[0].part == symbol("mourner") && wake->cast[0].thing == find("dot"));
    CHECK(scene->gathering_at == find("green") && scene->deadline == 25 * LOCI_MINUTE && scene->firings == 0);
    CHECK(scene->from[0] == symbol("mourning") && scene->to[0] == symbol("done") && *scene->otherwise == symbol("missed"));
    CHECK(late->plots[1].flags == LOCI_PLOT_OVER && late->plots[1].transitions[0].last_fired == 601 * LOCI_SECOND);

    const LociPlot *trial = &late->plots[0];
    const LociPlotInstance *open = trial->instances;
    CHECK(trial->transitions[0].flags == LOCI_TRANSITION_ENABLED && trial->transitions[0].waits[0] == symbol("after 5d"));
    CHECK(trial->transitions[1].opens == 2 && trial->instance_count == 1 && open->number == 1);
    CHECK(open->place_count == 1 && open->places[0].place == symbol("open") && open->places[0].count == 1);
    CHECK(open->values[0].name == symbol("harm") && open->values[0].value.number == 3);
    CHECK(open->waits[0].transition == symbol("forget") && strstr(open->text, open->waits[0].words));
    loci_reading_free(early);
    loci_reading_free(late);

    const LociPlotEvent *event;
    const LociFact *none;
    OK(loci_event_plot(sim, &fired, &event));
    CHECK(event->plot == symbol("case") && event->transition == symbol("report") && event->instance == 1);
    CHECK(event->cast_count == 1 && event->cast[0].thing == find("bob") && !*event->why);
    loci_reading_free(event);
    REFUSED(loci_event_fact(sim, &fired, &none), BAD_ARGUMENT, "HEARD");
    REFUSED(loci_plots(sim, NULL), NULL_POINTER, "`plots`");
}

static void costs_are_measured_when_asked_for(void) {
    const LociCosts *costs;
    double alone, together;
    REFUSED(loci_costs(sim, &costs), REFUSED, "not being recorded");
    REFUSED(loci_record_costs(sim, 3), BAD_ARGUMENT, "costing");
    OK(loci_record_costs(sim, LOCI_COSTING_RULES));
    OK(loci_advance(sim, LOCI_MINUTE));
    OK(loci_costs(sim, &costs));
    CHECK(costs->settlement_count == 2 && costs->goal_count > 0 && costs->activity_count > 0);
    CHECK(fabs(costs->settlements[0].seconds + costs->settlements[1].seconds - costs->work_seconds) < 1e-8);
    CHECK(costs->settlements[1].count > 0 && find(loci_symbol_text(costs->settlements[1].name)));
    loci_reading_free(costs);
    OK(loci_record_costs(sim, LOCI_COSTING_SETTLEMENTS));
    OK(loci_advance(sim, 15 * LOCI_MINUTE));
    OK(loci_least_time_on(sim, 1, &alone));
    OK(loci_least_time_on(sim, 0, &together));
    CHECK(0 < together && together < alone);
}

static void a_runner_lives_the_same_history(void) {
    LociSimulation *direct;
    LociSubscription subscription;
    LociId bell = find("bell");
    LociCommand commands[] = {{.verb = LOCI_VERB_SUSPEND, .subject = 12345},
                              setting("luck", LOCI_VALUE_TYPE_NUMBER, 4),
                              {.verb = LOCI_VERB_SPAWN, .what = symbol("bell"), .place.holder = find("mill")}};
    OK(loci_subscribe(sim, &(LociFilter){.topics = LOCI_TOPIC_BIT(LOCI_TOPIC_SPAWNED)}, &subscription));
    OK(loci_simulation_copy(sim, &direct));
    OK(loci_set_threads(sim, 2));
    REFUSED(loci_runner_advance(sim, LOCI_SECOND, NULL), REFUSED, "no runner");

    uint64_t first, before = hash(), wanted;
    OK(loci_runner_start(sim));
    OK(loci_runner_advance(sim, LOCI_MINUTE, NULL));
    OK(loci_runner_submit(sim, commands, 3, &first));
    OK(loci_runner_submit_text(sim, "set ann.merry = true", NULL));
    OK(loci_runner_show(sim, find("bob"), &bell, 1, NULL));
    CHECK(hash() == before && first == 2);
    REFUSED(loci_runner_start(sim), REFUSED, "a runner has this simulation");
    REFUSED(loci_advance(sim, LOCI_SECOND), REFUSED, "a runner has this simulation");
    REFUSED(submit(commands[1]), REFUSED, "a runner has this simulation");
    REFUSED(loci_runner_advance(sim, -1, NULL), BAD_ARGUMENT, "negative");

    // However the threads fall, an event never comes before a view that has what it names.
    LociEvent event;
    size_t count = 0;
    while (count == 0) {
        OK(loci_runner_refresh(sim));
        OK(loci_drain_events(sim, &event, 1, &count));
    }
    CHECK(event.target == find("mill/spawned-1") && evaluate("ann.luck").number == 4);
    OK(loci_runner_wait(sim));
    OK(loci_runner_backlog(sim, &count));
    CHECK(count == 0 && evaluate("ann.merry").number == 1);
    OK(loci_runner_advance(sim, LOCI_MINUTE, NULL));
    OK(loci_runner_stop(sim));

    LociNotice refused, spawned, none;
    OK(loci_runner_notice(sim, &refused));
    OK(loci_runner_notice(sim, &spawned));
    OK(loci_runner_notice(sim, &none));
    CHECK(refused.request == first && refused.status == LOCI_STATUS_NO_SUCH_THING && freed_has(&refused.message, "stale"));
    CHECK(spawned.request == first + 2 && spawned.spawned == event.target && none.request == 0);

    uint32_t threads;
    OK(loci_threads(sim, &threads));
    OK(loci_advance(direct, LOCI_MINUTE));
    OK(loci_submit(direct, commands + 1, 2, NULL));
    OK(loci_submit_text(direct, "set ann.merry = true", NULL));
    OK(loci_show(direct, find("bob"), &bell, 1));
    OK(loci_advance(direct, LOCI_MINUTE));
    OK(loci_hash(direct, &wanted));
    CHECK(hash() == wanted && threads == 2);
    loci_simulation_free(direct);

    // It is freed with more asked of it than the test could wait for.
    OK(loci_runner_start(sim));
    for (int day = 0; day < 2000; day++) OK(loci_runner_advance(sim, 24 * LOCI_HOUR, NULL));
}

int main(int count, char **arguments) {
    void (*tests[])(void) = {
        props_and_goods_are_set_and_replayed, wrong_settings_and_expressions, ids_are_carried_over_a_patch,
        things_move_in_the_games_space, a_player_is_put_at_a_point_and_takes_a_seat, memories_need_no_json,
        plots_need_no_json, costs_are_measured_when_asked_for, a_runner_lives_the_same_history,
    };
    OK(loci_world_from_path(arguments[count - 1], NULL, 0, &fair));
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        OK(loci_simulation_new(fair, 1, &sim));
        tests[index]();
        loci_simulation_free(sim);
    }
    loci_world_free(fair);
    return EXIT_SUCCESS;
}
