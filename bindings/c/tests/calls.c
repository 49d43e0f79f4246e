// The calls that the sample leaves out, and bad input, in the inn.

#include "check.h"

static LociWorld *inn;

static void null_pointers(void) {
    LociTime now;
    REFUSED(loci_now(NULL, &now), NULL_POINTER, "`sim` is null");
    REFUSED(loci_now(sim, NULL), NULL_POINTER, "`now` is null");
    REFUSED(loci_advance_within(sim, LOCI_HOUR, LOCI_HOUR, NULL), NULL_POINTER, "`progress` is null");
    REFUSED(loci_submit(sim, NULL, 2, NULL), NULL_POINTER, "`commands` is null");
    REFUSED(loci_submit_text(sim, NULL, NULL), NULL_POINTER, "`line` is null");
    REFUSED(loci_change_world(sim, NULL), NULL_POINTER, "`world` is null");
    OK(loci_submit(sim, NULL, 0, NULL));
    loci_simulation_free(NULL);
    loci_world_free(NULL);
    loci_buffer_free(NULL);
}

static void freed_and_mistaken_handles(void) {
    LociSimulation *freed, *later;
    LociWorld *world;
    LociTime now;
    OK(loci_simulation_copy(sim, &freed));
    OK(loci_current_world(sim, &world));
    loci_simulation_free(freed);
    loci_world_free(world);
    OK(loci_simulation_copy(sim, &later));
    REFUSED(loci_advance(freed, LOCI_SECOND), BAD_HANDLE, "`sim` has been freed");
    REFUSED(loci_change_world(sim, world), BAD_HANDLE, "`world` has been freed");
    REFUSED(loci_now((LociSimulation *)inn, &now), BAD_HANDLE, "no such handle");
    loci_simulation_free(freed);
    loci_world_free(world);
    loci_world_free((LociWorld *)later);
    OK(loci_now(later, &now));
    loci_simulation_free(later);
    REFUSED(loci_world_from_path("no/such/world", NULL, 0, &world), MISTAKES, "no such file");
    REFUSED(loci_simulation_new(world, 1, &later), NULL_POINTER, "`world` is null");
}

static void bad_numbers_and_texts(void) {
    LociId ada = find("ada");
    LociPlace nowhere = {.holder = find("pub"), .within = LOCI_WITHIN_NEAR, .point = {0, NAN, 0}};
    REFUSED(submit((LociCommand){.verb = LOCI_VERB_TELEPORT, .subject = ada, .place = nowhere}), BAD_ARGUMENT, "NaN");
    REFUSED(submit((LociCommand){.verb = 999}), BAD_ARGUMENT, "999");
    REFUSED(submit((LociCommand){.verb = LOCI_VERB_SUSPEND, .subject = ada, .reserved = {1}}), BAD_ARGUMENT, "reserved");
    REFUSED(loci_advance(sim, -1), BAD_ARGUMENT, "negative");
    REFUSED(loci_advance(sim, INT64_MAX), REFUSED, "years");
    REFUSED(loci_submit_text(sim, "suspend \xff", NULL), BAD_ARGUMENT, "UTF-8");
    REFUSED(loci_replay(sim, "0s suspend ada\n1m leave loft"), MISTAKES, "loft");
}

static void a_finished_ticket(void) {
    LociId ada = find("ada");
    OK(submit((LociCommand){.verb = LOCI_VERB_DRIVE, .subject = ada, .patience = LOCI_MINUTE}));
    OK(loci_advance(sim, LOCI_SECOND));
    LociCommand done = {.verb = LOCI_VERB_DONE, .subject = ada, .ticket = thing("ada").intent.ticket};
    OK(submit(done));
    REFUSED(submit(done), TICKET_CLOSED, "ticket");
}

static void a_batch_goes_on_past_a_failure(void) {
    LociCommand commands[] = {{.verb = LOCI_VERB_SUSPEND, .subject = 12345},
                              {.verb = LOCI_VERB_SUSPEND, .subject = find("ben")}};
    LociReceipt receipts[2];
    CHECK(loci_submit(sim, commands, 2, receipts) == LOCI_STATUS_NO_SUCH_THING);
    CHECK(receipts[0].status == LOCI_STATUS_NO_SUCH_THING && receipts[1].status == LOCI_STATUS_OK);
    CHECK(thing("ben").flags & LOCI_THING_SUSPENDED);
}

static void bad_snapshots(void) {
    LociBuffer snapshot;
    LociSimulation *loaded;
    OK(loci_save_bytes(sim, &snapshot));
    REFUSED(loci_simulation_from_bytes(snapshot.data, snapshot.size / 2, NULL, &loaded), BAD_SNAPSHOT, "damaged");
    snapshot.data[snapshot.size - 9] ^= 1;
    REFUSED(loci_simulation_from_bytes(snapshot.data, snapshot.size, inn, &loaded), BAD_SNAPSHOT, "damaged");
    CHECK(loaded == NULL);
    loci_buffer_free(&snapshot);
    REFUSED(loci_simulation_from_path("no/such.loci", NULL, &loaded), FILE, "no/such.loci");
}

static void a_patch_reports_itself_and_makes_ids_stale(void) {
    const char *text = "thing.spare = { kind = 'purse', in = 'loft' }";
    LociFile pack = {"spare.toml", text, strlen(text)};
    LociWorld *patched;
    LociId stale = find("ada");
    OK(loci_world_with_pack_file(inn, &pack, &patched));
    OK(loci_change_world(sim, patched));
    loci_world_free(patched);

    LociBuffer report;
    OK(loci_migration(sim, &report));
    CHECK(freed_has(&report, "added thing spare"));
    OK(loci_migration_json(sim, &report));
    CHECK(freed_has(&report, "\"name\":\"spare\""));
    LociThing read;
    REFUSED(submit((LociCommand){.verb = LOCI_VERB_SUSPEND, .subject = stale}), NO_SUCH_THING, "id");
    REFUSED(loci_read(sim, &stale, 1, &read), NO_SUCH_THING, "id");
}

static void a_world_with_a_mistake(void) {
    const char *text = "[thing.anna]\nkind = 'persn'\n";
    LociFile file = {"world.toml", text, strlen(text)};
    LociWorld *world;
    REFUSED(loci_world_from_files(&file, 1, NULL, 0, &world), MISTAKES, "world.toml:2");
}

static void budgets_and_threads_change_no_history(void) {
    LociSimulation *other;
    OK(loci_simulation_new(inn, 1, &other));
    OK(loci_submit_text(other, "observe village", NULL));
    OK(loci_set_threads(other, 2));
    OK(loci_allow_trailing(other, LOCI_MINUTE));
    LociProgress progress = {.remaining = 10 * LOCI_MINUTE};
    int frames = 0;
    for (; progress.remaining || !(progress.flags & LOCI_PROGRESS_SETTLED); frames++) {
        OK(loci_advance_within(other, progress.remaining, 0, &progress));
    }
    OK(loci_settle(other));
    uint64_t budgeted;
    OK(loci_hash(other, &budgeted));
    loci_simulation_free(other);
    OK(loci_advance(sim, 10 * LOCI_MINUTE));
    CHECK(frames > 10 && budgeted == hash());
}

static void a_copy_saves_its_own_instant(void) {
    LociSimulation *copy, *resumed;
    uint64_t then = hash(), saved;
    OK(loci_simulation_copy(sim, &copy));
    OK(loci_advance(sim, 10 * LOCI_MINUTE));
    LociBuffer snapshot;
    OK(loci_save_bytes(copy, &snapshot));
    loci_simulation_free(copy);
    OK(loci_simulation_from_bytes(snapshot.data, snapshot.size, NULL, &resumed));
    loci_buffer_free(&snapshot);
    OK(loci_hash(resumed, &saved));
    loci_simulation_free(resumed);
    CHECK(saved == then && hash() != then);
}

static void reading(void) {
    const char *names[] = {"purse", "ada"};
    LociId ids[2];
    OK(loci_find_all(sim, names, 2, ids));
    OK(loci_submit_text(sim, "do make 3 ale in ada", NULL));
    uint64_t ale[2];
    OK(loci_goods(sim, ids, 2, symbol("ale"), ale));
    CHECK(ale[0] == 0 && ale[1] == 3);
    LociValue owners[2];
    OK(loci_props(sim, ids, 2, symbol("owner"), owners));
    CHECK(owners[0].thing == find("landlord") && owners[1].type == LOCI_VALUE_TYPE_NONE);

    LociThing purse = thing("purse");
    CHECK(purse.position.anchor == symbol("bar") && purse.position.point.z == 5 && purse.position.facing == 180);
    CHECK(strcmp(loci_symbol_text(purse.host), "{\"model\":\"props/purse\"}") == 0);
    LociBuffer text;
    OK(loci_why(sim, find("landlord"), &text));
    CHECK(freed_has(&text, "keep_the_bar"));
    LociRecall question = {.about = find("purse")};
    OK(loci_recall(sim, find("landlord"), &question, &text));
    CHECK(freed_has(&text, "\"last_seen\":{\"in\":\"pub\""));
    OK(loci_plots_json(sim, &text));
    CHECK(freed_has(&text, "{}"));
    OK(loci_state_json(sim, find("loft"), &text));
    CHECK(freed_has(&text, "\"cot\""));
}

static void events_come_only_while_subscribed(void) {
    LociFilter filter = {.topics = LOCI_TOPIC_BIT(LOCI_TOPIC_EMITTED)};
    LociSubscription subscription;
    OK(loci_subscribe(sim, &filter, &subscription));
    OK(loci_submit_text(sim, "do emit bell(strokes = 3)", NULL));
    OK(loci_unsubscribe(sim, subscription));
    OK(loci_submit_text(sim, "do emit bell(strokes = 4)", NULL));

    LociEvent events[2];
    size_t count;
    LociValue strokes;
    OK(loci_drain_events(sim, events, 2, &count));
    OK(loci_event_value(sim, &events[0], symbol("strokes"), &strokes));
    CHECK(count == 1 && events[0].what == symbol("bell") && strokes.number == 3);
}

static void a_player_takes_part(void) {
    const char *booths = "kind.booth = { specialists = ['queue'], props.owed = { toward = 'any', start = 2 } }\n"
                         "thing.booth = { kind = 'booth', in = 'pub', at = 'bar' }";
    LociFile pack = {"booth.toml", booths, strlen(booths)};
    LociWorld *larger;
    OK(loci_world_with_pack_file(inn, &pack, &larger));
    OK(loci_change_world(sim, larger));
    loci_world_free(larger);
    LociId hero, booth = find("booth");
    OK(loci_submit_text(sim, "spawn player in pub at door as hero", &hero));
    LociBuffer text;
    OK(loci_given_name(sim, hero, &text));
    CHECK(freed_has(&text, "hero"));

    LociValue value;
    OK(loci_submit_text(sim, "do booth.owed(hero) += 5", NULL));
    OK(loci_toward(sim, &booth, 1, symbol("owed"), hero, &value));
    CHECK(value.number == 7);

    LociCommand role = {.verb = LOCI_VERB_JOIN, .subject = hero, .what = symbol("queuer"), .target = booth};
    OK(submit(role));
    OK(loci_props(sim, &booth, 1, symbol("queuer_first"), &value));
    CHECK(value.thing == hero);
    role.verb = LOCI_VERB_QUIT;
    OK(submit(role));
    REFUSED(submit(role), REFUSED, "does not have that role");

    OK(submit((LociCommand){.verb = LOCI_VERB_TRAVEL, .subject = hero, .target = find("loft")}));
    OK(loci_advance(sim, 10 * LOCI_MINUTE));
    CHECK(thing("hero").holder == find("loft"));
}

int main(void) {
    void (*tests[])(void) = {
        null_pointers, bad_numbers_and_texts, a_finished_ticket, a_batch_goes_on_past_a_failure, bad_snapshots,
        a_patch_reports_itself_and_makes_ids_stale, a_world_with_a_mistake, budgets_and_threads_change_no_history,
        reading, events_come_only_while_subscribed, a_player_takes_part, a_copy_saves_its_own_instant,
        freed_and_mistaken_handles,
    };
    OK(loci_world_built_in("inn", NULL, 0, &inn));
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        OK(loci_simulation_new(inn, 1, &sim));
        OK(loci_submit_text(sim, "observe village", NULL));
        tests[index]();
        loci_simulation_free(sim);
    }
    loci_world_free(inn);
    return EXIT_SUCCESS;
}
