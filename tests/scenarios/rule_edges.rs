//! Rules at the edges of what can be written.

use crate::story::*;

#[test]
fn a_set_is_counted_anew_when_time_changes_where_it_is_counted() {
    let house = scene(
        r#"
kind.trunk = {}
kind.bell = { suffers = ["ring"], props.rung = 0 }
kind.ringer = { is = "person", performs = ["ring"] }
interaction.ring = { takes = "1m", then = ["target.rung += 1"] }
goal.alarm = { when = "exists(trunk it where (if clock.hour >= 5 then attic else cellar).has(it))", do = "ring(bell)" }
area = { attic = {}, cellar = {} }
path = [{ from = "cellar", to = "attic", takes = "10s" }]
thing.trunk = { kind = "trunk", in = "attic" }
thing.bell = { kind = "bell", in = "cellar" }
thing.ann = { kind = "ringer", in = "cellar", goals = ["alarm"] }"#,
    );
    at_both_levels(house, |story| assert_eq!(story.until("6h").times_of("ring"), [span("5h1m")]));
}
