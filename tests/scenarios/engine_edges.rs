//! Where two of the engine's features meet.

use genius_loci::{Detail, EventKind, Member, Orders, Source, Specialist};
use serde::{Deserialize, Serialize};

use crate::game::{belfry, watched};
use crate::story::{Story, span};

const ALMSHOUSE: &str = r#"
world.use = ["standard"]
goods.coins = {}
specialist.alms = { native = true, orders = { pay = ["make (amount) coins in actor"] } }
role.pauper = { of = "alms", for = "person", places = 1, recruit = "actor.coins == 0" }
kind.almshouse.specialists = ["alms"]
area.hall.kind = "almshouse"
thing.ann = { kind = "person", in = "hall", goals = ["idle"] }
"#;

/// It pays once, and later than a bake looks.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Pension {
    waiting: Option<u64>,
}

impl Specialist for Pension {
    fn joined(&mut self, member: &Member, orders: &mut Orders) {
        self.waiting = Some(member.number);
        orders.wake_in(span("40d"));
    }

    fn wake(&mut self, orders: &mut Orders) {
        if let Some(number) = self.waiting.take() {
            assert!(orders.give(number, "pay", 1.0));
        }
    }
}

#[test]
fn a_specialist_in_rust_is_still_woken_after_its_settlement_has_been_dormant() {
    let bake = Source::text(ALMSHOUSE).specialist("alms", Pension::default()).bake(|_| {}).unwrap();
    let source = Source::files([("world.toml", ALMSHOUSE), ("bake.toml", bake.as_str())]);
    let source = source.specialist("alms", Pension::default()).set("membrane.dormancy=true");
    let mut story = Story::of(source);
    story.detail(Detail::Abstract).until("1h").detail(Detail::Auto);
    assert_eq!(story.until("5d1h").summary().dormant, 1);
    assert_eq!(story.detail(Detail::Abstract).until("40d").holds("ann", "coins"), 0);
    assert_eq!(story.until("46d").holds("ann", "coins"), 1);
}

#[test]
fn a_patch_cancels_tickets_in_the_same_order_after_resuming() {
    let ringers = ["thing.bert={kind='ringer',in='tower',at=[2,1]}", "thing.cleo={kind='ringer',in='tower',at=[3,1]}"];
    let mut story = watched(ringers.into_iter().fold(belfry().set("kind.bell.slots=3"), Source::set));
    story.apply("remove anna").say("drive bert").say("drive cleo");
    let mut resumed = story.twin();
    resumed.save_and_resume();
    for story in [&mut story, &mut resumed] {
        let patched = story.simulation.world().with_pack_text("more", "goods.tea = {}").unwrap();
        story.simulation.change_world(&patched).unwrap();
        let cancelled = story.simulation.drain_events().filter_map(|event| match event.kind {
            EventKind::Cancelled { actor, .. } => Some(actor),
            _ => None,
        });
        assert_eq!(cancelled.collect::<Vec<_>>(), ["bert", "cleo"]);
    }
}
