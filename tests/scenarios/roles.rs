//! Roles: what comes and goes with one, the norms that give and end it, and specialists that a studio writes.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use genius_loci::{EventKind, Member, Orders, Outcome, Simulation, Source, Specialist};
use serde::{Deserialize, Serialize};

use crate::story::{LEVELS, NOTHING, Story, at_both_levels, load, mistakes, scene, span, valley};

/// One actor's time in one role.
#[derive(Clone, Debug, PartialEq)]
pub struct Stay {
    pub actor: String,
    pub role: String,
    pub specialist: String,
    pub slot: Option<String>,
    pub from: Duration,
    pub to: Option<Duration>,
}

/// Who has held which role.
impl Story {
    /// In the order in which they began. No role is left that was not taken, and no role or slot is held twice at once.
    #[track_caller]
    pub fn all_stays(&self) -> Vec<Stay> {
        let (mut stays, mut held, mut slots) = (Vec::<Stay>::new(), BTreeMap::new(), BTreeSet::new());
        for event in &self.events {
            match &event.kind {
                EventKind::RoleTaken { actor, role, .. } => {
                    assert!(held.insert((actor, &role.role), stays.len()).is_none(), "{event:?} is held already");
                    assert!(role.slot.as_ref().is_none_or(|slot| slots.insert(slot)), "{event:?}: the slot is taken");
                    let (specialist, slot) = (role.specialist.clone(), role.slot.clone());
                    let (actor, role) = (actor.clone(), role.role.clone());
                    stays.push(Stay { actor, role, specialist, slot, from: event.time, to: None });
                }
                EventKind::RoleLeft { actor, role, .. } => {
                    let Some(stay) = held.remove(&(actor, &role.role)) else { panic!("{event:?} was not taken") };
                    assert_eq!((&stays[stay].specialist, &stays[stay].slot), (&role.specialist, &role.slot));
                    role.slot.iter().for_each(|slot| _ = slots.remove(slot));
                    stays[stay].to = Some(event.time);
                }
                _ => {}
            }
        }
        stays
    }

    #[track_caller]
    pub fn stays(&self, role: &str) -> Vec<Stay> {
        self.all_stays().into_iter().filter(|stay| stay.role == role).collect()
    }

    /// Each stay in whole minutes, as `"ann 0-30"`, or `"ann 30-"` for one that goes on.
    #[track_caller]
    pub fn rota(&self, role: &str) -> Vec<String> {
        let minutes = |time: Duration| (time.as_secs() / 60).to_string();
        let line = |stay: Stay| format!("{} {}-{}", stay.actor, minutes(stay.from), stay.to.map_or("".into(), minutes));
        self.stays(role).into_iter().map(line).collect()
    }

    #[track_caller]
    pub fn holders(&self, role: &str) -> Vec<String> {
        self.stays(role).into_iter().filter(|stay| stay.to.is_none()).map(|stay| stay.actor).collect()
    }

    pub fn roles_of(&self, actor: &str) -> Vec<String> {
        self.thing(actor).roles.into_iter().map(|held| held.role).collect()
    }

    /// The event log, the actors and the sites' counts all tell of the same members, and the gone are doing nothing.
    #[track_caller]
    pub fn assert_roles_add_up(&self) {
        let (state, now) = (self.simulation.state(), self.simulation.now());
        let open = self.all_stays().into_iter().filter(|stay| stay.to.is_none());
        let logged: BTreeSet<_> = open.map(|stay| (stay.actor, stay.role, stay.specialist)).collect();
        let held = state.things.iter().flat_map(|(name, thing)| {
            thing.roles.iter().map(move |held| (name.clone(), held.role.clone(), held.specialist.clone()))
        });
        assert_eq!(logged, held.collect(), "at {now:?}");
        let things = state.things.iter().map(|(name, thing)| (name, &thing.props));
        for (site, props) in things.chain(state.areas.iter().map(|(name, area)| (name, &area.props))) {
            for (role, count) in props.iter().filter_map(|(prop, value)| Some((prop.strip_suffix("_count")?, value))) {
                let members = logged.iter().filter(|held| held.1 == role && held.2.starts_with(&format!("{site}:")));
                assert_eq!(count.to_string(), members.count().to_string(), "{site}.{role}_count at {now:?}");
            }
        }
        for (actor, activity) in self.unfinished() {
            let doing = state.things.get(&actor).map(|thing| &thing.doing);
            assert!(doing.is_some_and(|doing| doing.contains(&activity)), "{actor} never ended {activity}, at {now:?}");
        }
    }
}

/// A run that is saved and resumed after every `step` has the history of one that is not.
#[track_caller]
pub fn assert_resumes_exactly(source: Source, script: &str, step: &str, until: &str) {
    let world = load(source);
    for level in LEVELS {
        let [mut unbroken, mut broken] = [(); 2].map(|()| Story::in_world(&world, 1));
        unbroken.detail(level).script(script).advance(Duration::ZERO);
        broken.detail(level).script(script).advance(Duration::ZERO);
        while broken.simulation.now() < span(until) {
            let (world, bytes) = (broken.simulation.world().clone(), broken.simulation.to_bytes());
            broken.simulation = Simulation::from_bytes_in(&bytes, &world).unwrap();
            broken.simulation.set_threads(1).unwrap();
            broken.simulation.record_events(true);
            assert!(broken.simulation.to_bytes() == bytes, "it saves differently at {:?}", broken.simulation.now());
            let hashes = [&mut unbroken, &mut broken].map(|story| story.advance(span(step)).hash());
            assert_eq!(hashes[0], hashes[1], "at {level:?} detail, by {:?}", broken.simulation.now());
        }
        assert!(unbroken.events == broken.events, "the events differ at {level:?} detail");
        assert!(unbroken.done().next().is_some(), "nothing has happened");
    }
}

/// Three clerks and a gym for two. It has no tiles, so nobody spends time walking, and the seed has them come in
/// the order Ann, Cat, Bob.
pub const GYM: &str = r#"
world.start = "09:00"
interaction.lift = { takes = "10m", then = ["actor.lifts += 1"] }
specialist.training = { during = "08:00-20:00", props.joined = 0, suffers = ["lift"] }
kind.gym.specialists = ["training"]
kind.clerk = { goals = ["get_fit"], props = { fitness = 0, keen = true } }
goal.get_fit = { when = "actor.keen and actor.fitness < 3", priority = 2 }
activity.go_to_the_gym = { serves = "get_fit", at = "gym", role = "athlete" }
goal.work_out.priority = 1.5
activity.pump = { serves = "work_out", repeat = true, steps = ["do lift(actor.athlete_at)"] }
area.town = {}
thing.hall = { kind = "gym", in = "town" }
thing.clerk = { kind = "clerk", in = "town", names = ["ann", "bob", "cat"] }

[role.athlete]
of = "training"
for = "clerk"
places = 2
performs = ["lift"]
goals = ["work_out"]
props.lifts = 0
leave_when = "actor.lifts >= 3"
on_take = ["site.joined += 1"]
on_leave = ["actor.fitness += actor.lifts"]
"#;

/// A job that goes to the most skilled who is willing.
const FORGE: &str = r#"
world.start = "09:00"
interaction.hammer = { takes = "10m", then = ["target.nails += 1"] }
specialist.smithing = { props = { nails = 0, jobs = 1 }, suffers = ["hammer"] }
kind.forge.specialists = ["smithing"]
kind.corpse = {}
kind.local = { goals = ["idle"], props = { skill = 1, willing = true } }
goal.make_nails = {}
activity.smith_away = { serves = "make_nails", repeat = true, steps = ["do hammer(actor.smith_at)"] }
area.town = {}
thing.anvil = { kind = "forge", in = "town" }
thing.ann = { kind = "local", in = "town", props.skill = 1 }
thing.bob = { kind = "local", in = "town", props.skill = 3 }
thing.cat = { kind = "local", in = "town", props.skill = 2 }

[role.smith]
of = "smithing"
for = "local"
places = "site.jobs"
recruit = "actor.willing"
suitability = "actor.skill"
priority = 3
leave_when = "not actor.willing"
performs = ["hammer"]
goals = ["make_nails"]
"#;

/// A guest is passed on to the seating, and has a need of its own.
const INN: &str = r##"
world.start = "18:00"
goods.beer = {}
interaction.sip = { takes = "30m", then = ["use 1 beer from actor"] }
interaction.set_down = { takes = "3s", then = ["move 1 beer from actor to target"] }
interaction.pick_up = { takes = "3s", then = ["move 1 beer from target to actor"] }
interaction.relieve = { takes = "5m", then = ["actor.bursting = false"] }
specialist.hospitality = {}
kind.inn.specialists = ["hospitality", "seating"]
kind.stool = { is = "seat", suffers = ["sip"] }
kind.table.suffers = ["set_down", "pick_up"]
kind.privy.suffers = ["relieve"]
kind.toper = { is = "person", performs = ["relieve"], goals = ["go_out", "answer_nature"], props = { bursting = false, out = true } }
role.guest = { of = "hospitality", for = "toper", performs = ["sip", "set_down", "pick_up"], goals = ["sit", "drink"] }
goal.go_out.when = "actor.out"
goal.sit = {}
goal.drink = { when = "actor.sitter_at != none and actor.beer + board.beer >= 1", priority = 2 }
goal.answer_nature = { want = "not actor.bursting", priority = 6 }
activity.visit = { serves = "go_out", at = "inn", role = "guest" }
activity.take_a_seat = { serves = "sit", at = "actor.guest_at", role = "sitter" }
activity.sup = { serves = "drink", steps = ["achieve actor.beer >= 1", "do sip(actor.sitter_slot)"], finally = ["if actor.beer >= 1 then do set_down(board)"] }
area.taproom = { kind = "inn", map = "a.sT......p.b" }
thing.perch = { kind = "stool", in = "taproom", at = "s" }
thing.board = { kind = "table", in = "taproom", at = "T" }
thing.jakes = { kind = "privy", in = "taproom", at = "p" }
thing.ann = { kind = "toper", in = "taproom", at = "a", goods.beer = 1 }
thing.bob = { kind = "toper", in = "taproom", at = "b", props.out = false }
"##;

#[test]
fn a_role_brings_goals_abilities_and_props_and_takes_them_away_again() {
    at_both_levels(scene(GYM), |story| {
        assert_eq!(story.until("15m").number("ann", "lifts"), 1.0);
        assert_eq!(story.prop("ann", "athlete_at"), "hall");
        assert_eq!(story.thing("ann").roles[0].to_string(), "athlete under hall:training");
        assert!(!story.thing("bob").props.contains_key("lifts"));
        let goals = story.why("ann").goals;
        let goals: Vec<_> =
            goals.iter().map(|it| (it.goal.as_str(), it.priority, it.state, it.role.as_deref())).collect();
        assert_eq!(goals, [("work_out", 3.0, "pursued", Some("athlete")), ("get_fit", 2.0, "passed", None)]);

        assert_eq!(story.until("2h").number("ann", "fitness"), 3.0, "`on_leave` still reads the role's props");
        assert!(!story.thing("ann").props.contains_key("lifts"));
        assert!(story.why("ann").goals.iter().all(|goal| goal.goal != "work_out"));
        assert_eq!(story.number("hall", "joined"), 3.0);
    });
}

#[test]
fn whoever_finds_it_full_gets_the_first_place_that_comes_free() {
    at_both_levels(scene(GYM), |story| {
        assert_eq!(story.until("5m").prop("hall", "athlete_first"), "ann");
        story.assert_roles_add_up();
        assert_eq!(story.until("2h").rota("athlete"), ["ann 0-30", "cat 0-30", "bob 30-60"]);
        assert_eq!(story.prop("hall", "athlete_first"), "none");
    });
}

#[test]
fn a_passed_role_ends_with_the_goal_that_passed_it_and_starts_afresh_next_time() {
    at_both_levels(scene(GYM).set("role.athlete.places=3"), |story| {
        story.script("25m do ann.keen = false\n40m do ann.keen = true").until("2h");
        assert_eq!(story.rota("athlete"), ["ann 0-25", "cat 0-30", "bob 0-30", "ann 40-70"]);
        assert_eq!(story.number("ann", "fitness"), 2.0 + 3.0);
    });
}

#[test]
fn an_ability_that_a_role_lends_is_of_no_use_outside_it() {
    let cheat = "goal.sneak_a_lift.do = \"lift(hall)\"\nthing.dan = { kind = \"clerk\", in = \"town\", goals = [\"sneak_a_lift\"], props.keen = false }";
    at_both_levels(scene(&format!("{cheat}{GYM}")).set("interaction.lift.then=[]"), |story| {
        assert_eq!(story.until("1h").deeds_of("dan"), NOTHING);
        assert!(!story.deeds_of("ann").is_empty());
    });
}

#[test]
fn a_role_that_is_joined_lasts_for_the_round_or_until_it_is_left() {
    let drop_in = |steps: &str| {
        scene(&GYM.replace("role = \"athlete\" }", &format!("steps = [{steps}] }}"))).set("role.athlete.places=3")
    };
    at_both_levels(drop_in(r#""wait 5m", "join athlete", "do lift(site)", "wait 5m""#), |story| {
        assert_eq!(story.until("22m").rota("athlete"), ["cat 5-20", "ann 5-20", "bob 5-20"]);
        assert_eq!(story.beginnings("pump"), [], "it brings no goals");
    });
    at_both_levels(drop_in(r#""join athlete", "do lift(site)", "leave athlete", "wait 1h""#), |story| {
        assert_eq!(story.until("22m").rota("athlete"), ["ann 0-10", "cat 0-10", "bob 0-10"]);
        assert_eq!(story.endings("go_to_the_gym"), []);
    });
    at_both_levels(drop_in(r#""join athlete", "wait 12h""#), |story| {
        assert_eq!(story.until("11h1ms").endings("go_to_the_gym"), [(span("11h"), Outcome::Failed); 3]);
    });
}

#[test]
fn a_vacant_job_goes_to_the_most_suitable_a_second_later() {
    for loss in ["remove bob", "become bob corpse", "bob.willing = false"] {
        at_both_levels(scene(FORGE), |story| {
            story.script(&format!("25m do {loss}")).until("1h");
            assert_eq!(story.rota("smith"), ["bob 0-25", "cat 25-"], "{loss}");
            assert_eq!(story.stays("smith")[1].from, span("25m1s"));
            assert_eq!(story.number("anvil", "nails"), 2.0 + 3.0);
            story.assert_roles_add_up();
        });
    }
}

#[test]
fn a_job_that_nobody_wants_is_filled_when_somebody_does_and_so_is_a_new_one() {
    at_both_levels(scene(FORGE).set("kind.local.props.willing=false"), |story| {
        story.script("10m do ann.willing = true\n20m do cat.willing = true\n30m do anvil.jobs = 2").until("1h");
        assert_eq!(story.rota("smith"), ["ann 10-", "cat 30-"]);
    });
}

#[test]
fn of_those_who_come_of_age_at_one_instant_the_most_suitable_gets_the_job() {
    at_both_levels(scene(FORGE).set("role.smith.recruit=\"clock.hour >= 10\""), |story| {
        assert_eq!(story.until("2h").rota("smith"), ["bob 60-"]);
    });
}

#[test]
fn norms_that_contradict_each_other_do_not_stop_the_clock() {
    at_both_levels(scene(FORGE).set("role.smith.leave_when=true"), |story| {
        let stays = story.until("10s500ms").stays("smith");
        assert!((11..=33).contains(&stays.len()), "at most once a second each: {}", stays.len());
    });
}

#[test]
fn a_role_that_undoes_its_own_terms_does_not_stop_the_clock() {
    for settings in [
        &["specialist.smithing.when=\"site.smith_count == 0\""][..],
        &["role.smith.on_take=[\"become actor corpse\"]", "role.smith.on_leave=[\"become actor local\"]"],
        &[
            "role.smith.leave_when=true",
            "role.smith.on_take=[\"site.jobs -= 1\"]",
            "role.smith.on_leave=[\"site.jobs += 1\"]",
        ],
    ] {
        at_both_levels(settings.iter().fold(scene(FORGE), |source, setting| source.set(setting)), |story| {
            let stays = story.until("10s500ms").stays("smith");
            assert!((11..=33).contains(&stays.len()), "at most once a second each: {}", stays.len());
        });
    }
}

#[test]
fn a_guest_puts_the_beer_down_keeps_the_seat_and_comes_back() {
    at_both_levels(scene(INN), |story| {
        story.script("10m do ann.bursting = true\n11m do bob.out = true").until("13m");
        assert_eq!(story.roles_of("ann"), ["guest", "sitter"]);
        assert_eq!((story.holds("ann", "beer"), story.holds("board", "beer")), (0, 1));
        story.until("1h");
        assert_eq!(story.deeds_of("ann"), ["set_down board", "relieve jakes", "pick_up board", "sip perch"]);
        assert_eq!(story.rota("sitter"), ["ann 0-"], "bob never gets the only seat");
    });
}

#[test]
fn a_role_that_ends_takes_those_it_passed_on_to_with_it_after_the_clean_up() {
    at_both_levels(scene(INN), |story| {
        story.script("10m do ann.out = false").until("1h");
        assert_eq!(story.deeds_of("ann"), ["set_down board"]);
        let left: Vec<_> = story.all_stays().iter().map(|stay| stay.to).collect();
        assert_eq!(left, [Some(story.times_of("set_down")[0]); 2]);
    });
}

#[test]
fn worlds_with_roles_resume_exactly() {
    assert_resumes_exactly(scene(GYM), "25m do ann.keen = false\n40m do ann.keen = true", "150s", "90m");
    assert_resumes_exactly(scene(FORGE), "5m do become bob corpse\n17m do remove cat", "30s", "30m");
    assert_resumes_exactly(scene(INN), "20s do ann.bursting = true\n21s do bob.out = true", "1500ms", "6m");
}

/// Every quarter of an hour it gives the next of its prizes to the least fit member, and sends that one home.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Raffle {
    entrants: Vec<(u64, f64)>,
    draws: u32,
}

impl Specialist for Raffle {
    fn admits(&self, candidate: &Member) -> bool {
        candidate.actor != "dan"
    }

    fn joined(&mut self, member: &Member, orders: &mut Orders) {
        self.entrants.push((member.number, member.inputs[0]));
        orders.wake_in(span("15m"));
    }

    fn left(&mut self, member: &Member, _: &mut Orders) {
        self.entrants.retain(|entrant| entrant.0 != member.number);
    }

    fn wake(&mut self, orders: &mut Orders) {
        let Some(&(winner, _)) = self.entrants.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        self.draws += 1;
        assert!(orders.give(winner, "award", f64::from(self.draws * 10)) && !orders.give(winner, "fine", 1.0));
        orders.dismiss(winner);
        orders.wake_in(span("15m"));
    }
}

fn raffle() -> Source {
    let dan = "thing.dan = { kind = \"clerk\", in = \"town\" }";
    scene(&format!("{dan}{GYM}"))
        .set("specialist.training.native=true")
        .set("specialist.training.inputs=[\"actor.fitness\"]")
        .set("specialist.training.orders={ award = [\"actor.fitness += amount\"] }")
        .set("role.athlete.places=4")
        .set("role.athlete.leave_when=false")
        .set("role.athlete.on_leave=[]")
        .specialist("training", Raffle::default())
}

const HANDICAPS: &str = "0s do ann.fitness = 2\n0s do cat.fitness = 1";

#[test]
fn a_specialist_in_rust_admits_orders_and_dismisses() {
    at_both_levels(raffle(), |story| {
        assert_eq!(story.script(HANDICAPS).until("1h").rota("athlete"), ["ann 0-45", "cat 0-30", "bob 0-15"]);
        assert_eq!(["bob", "cat", "ann", "dan"].map(|name| story.number(name, "fitness")), [10.0, 21.0, 32.0, 0.0]);
    });
}

#[test]
fn a_specialist_in_rust_hears_of_a_member_that_is_removed() {
    at_both_levels(raffle(), |story| {
        story.script(&format!("{HANDICAPS}\n5m do remove bob")).until("1h");
        assert_eq!(story.rota("athlete"), ["ann 0-30", "cat 0-15", "bob 0-5"]);
    });
}

#[test]
fn a_specialist_in_rust_keeps_its_state_through_saves_and_packs() {
    assert_resumes_exactly(raffle(), HANDICAPS, "150s", "1h");
    at_both_levels(raffle(), |story| {
        let patched = story.script(HANDICAPS).until("20m").simulation.world().with_pack_text("more", "goods.tea = {}");
        story.simulation.change_world(&patched.unwrap()).unwrap();
        assert_eq!(story.until("1h").rota("athlete"), ["ann 0-45", "cat 0-30", "bob 0-15"]);
        assert_eq!(story.number("ann", "fitness"), 32.0);
    });
}

fn warnings(source: Source) -> String {
    load(source).warnings().iter().map(|warning| format!("{}\n", warning.message())).collect()
}

#[test]
fn check_warns_of_a_role_that_nobody_can_fill() {
    assert!(!warnings(scene(GYM)).contains("role"));
    for (source, cause) in [
        (scene(GYM).set("role.athlete.places=0"), "it has no places"),
        (scene(GYM).set("role.athlete.when=false"), "its `when` never holds"),
        (scene(GYM).set("role.athlete.slot=\"seat\""), "there is no `seat` for its slot"),
        (scene(GYM).set("thing.hall.count=0"), "nothing in the world has the specialist `training`"),
        (scene(GYM).set("kind.clerk.goals=[]"), "no actor is of a kind that it is `for`"),
        (scene(&GYM.replace("role = \"athlete\"", "steps = [\"wait 1m\"]")), "no activity has it as its `role`"),
    ] {
        let found = warnings(source);
        assert!(found.contains(&format!("nobody can fill the role `athlete`: {cause}")), "{cause}: {found}");
    }
}

#[test]
fn check_warns_of_a_cycle_of_role_passing_and_a_run_gets_through_it() {
    let circle = r#"
role.coach = { of = "training", for = "clerk", goals = ["set_an_example"] }
goal.set_an_example = {}
activity.teach = { serves = "work_out", at = "gym", role = "coach", suitability = 2 }
activity.show_how = { serves = "set_an_example", at = "gym", role = "athlete" }
"#;
    let text = format!("{circle}{}", GYM.replace("[role.athlete]", "[role.athlete]\nfleeting = false"));
    assert_eq!(warnings(scene(&text)).matches("a cycle of role-passing: athlete > coach > athlete").count(), 1);
    at_both_levels(scene(&text), |story| {
        assert!(story.until("3h").number("ann", "fitness") >= 3.0, "she falls back on lifting");
        story.assert_roles_add_up();
    });
}

#[test]
fn mistakes_in_a_roles_table_are_named() {
    for (setting, message) in [
        ("role.athlete.of=\"trainin\"", "did you mean `training`"),
        ("role.athlete.for=\"clerc\"", "did you mean `clerk`"),
        ("role.athlete.goals=[\"work_ou\"]", "did you mean `work_out`"),
        ("role.athlete.performs=[\"lifd\"]", "did you mean `lift`"),
        ("role.athlete.place=2", "did you mean `places`"),
        ("role.athlete.places=\"actor.fitness\"", "`actor`"),
        ("role.athlete.leave_when=\"actor.lifs > 2\"", "did you mean `lifts`"),
        ("role.athlete.priority=2", "only a role with `recruit` has a `priority`"),
        ("role.athlete.props.keen=true", "brings the prop `keen`, which `clerk` has already"),
        ("role.athlete.slot=\"benhc\"", "`benhc`"),
        ("role.athlete.line=3", "3"),
        ("activity.go_to_the_gym.role=\"athlet\"", "did you mean `athlete`"),
        ("kind.gym.specialists=[\"trainin\"]", "did you mean `training`"),
        ("kind.training={}", "`training` is both a kind and a specialist"),
        ("specialist.training.orders={ award = [] }", "only code gives `orders`"),
        ("specialist.training.native=true", "`training`"),
    ] {
        let found: String = mistakes(scene(GYM).set(setting).load()).iter().map(ToString::to_string).collect();
        assert!(found.contains(message), "{setting}: {found}");
    }
}

#[test]
fn the_valleys_pub_and_mines_are_run_by_specialists() {
    at_both_levels(valley(1), |story| {
        let (mut deepest, mut longest_queue) = (0, 0);
        while story.simulation.now() < span("2d") {
            story.advance(span("20m")).assert_roles_add_up();
        }
        let stays = story.all_stays();
        for stay in &stays {
            let meanwhile = || stays.iter().filter(|it| it.from <= stay.from && it.to.is_none_or(|to| to > stay.from));
            let count = |role| meanwhile().filter(|it| it.role == role && it.specialist == stay.specialist).count();
            assert!(count("foreman") <= 1 && count("server") <= 1 && count("player") <= 4, "{stay:?}");
            longest_queue = longest_queue.max(count("queuer"));
            deepest = deepest.max(meanwhile().filter(|it| it.actor == stay.actor).count());
        }
        assert!(deepest >= 3 && longest_queue >= 2, "{deepest} roles at once, {longest_queue} in the queue");
        let led: BTreeSet<_> = story.stays("foreman").into_iter().map(|stay| stay.specialist).collect();
        assert_eq!(led.len(), 5, "each mine has had a foreman");
        for deed in ["serve_order", "drink", "play_hand", "dance", "assign_task", "dig"] {
            assert!(story.times_of(deed).len() >= 2, "{deed}");
        }
    });
}

#[test]
fn a_guest_in_the_valley_leaves_the_pint_on_a_table_and_comes_back_to_the_same_seat() {
    at_both_levels(valley(1), |story| {
        story.until("13h");
        let drinker = loop {
            assert!(story.advance(span("5m")).simulation.now() < span("17h"), "nobody drinks");
            let is_drinking = |name: &String| story.thing(name).doing.contains(&"have_a_pint".into());
            if let Some(name) = story.holders("sitter").into_iter().find(is_drinking) {
                break name;
            }
        };
        let (roles, earlier) = (story.thing(&drinker).roles, story.deeds_of(&drinker).len());
        story.apply(&format!("{drinker}.bladder = 90")).advance(span("10m"));
        let deeds = story.deeds_of(&drinker).split_off(earlier);
        let verbs: Vec<_> = deeds.iter().filter_map(|deed| deed.split(' ').next()).collect();
        assert_eq!(verbs, ["set_down", "relieve", "pick_up"]);
        assert_eq!(story.thing(&drinker).roles, roles);
    });
}

#[test]
fn a_guest_goes_straight_back_to_the_pint_whichever_of_many_tables_it_is_on() {
    let taproom = r#"
goods.beer = {}
interaction.set_down = { when = "actor.beer_on == none", takes = "3s", then = ["move 1 beer from actor to target", "actor.beer_on = target"] }
interaction.pick_up = { when = "actor.beer_on == target", takes = "3s", then = ["move 1 beer from target to actor", "actor.beer_on = none"] }
interaction.sip = { takes = "10m", then = ["use 1 beer from actor"] }
kind.table.suffers = ["set_down", "pick_up"]
kind.stool.suffers = ["sip"]
kind.toper = { performs = ["set_down", "pick_up", "sip"], goals = ["drink"], props.beer_on = { ref = "table" } }
goal.drink.when = "actor.beer >= 1 or actor.beer_on != none"
activity.sup = { serves = "drink", steps = ["achieve actor.beer >= 1", "do sip(stool)"] }
area.taproom.map = "TTTT..\n.....a\nTTTTs."
thing.table = { kind = "table", in = "taproom", at = "T" }
thing.stool = { kind = "stool", in = "taproom", at = "s" }
thing.ann = { kind = "toper", in = "taproom", at = "a" }
"#;
    for table in (1..=8).map(|number| format!("table-{number}")) {
        at_both_levels(scene(taproom), |story| {
            story.apply(&format!("make 1 beer in {table}")).apply(&format!("ann.beer_on = {table}"));
            assert_eq!(story.until("20m").deeds(), [&format!("pick_up {table}"), "sip stool"]);
        });
    }
}
