//! The events and props that a bake names, and what comes of it when a plot or a rule waits on them.

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, Episode, Example};
use loci_lod::publicity::Side;
use loci_rules::{Effect, Key, PropId, SettlementId, TextId, ThingId, ValueType};

use super::{BakeReader, REBAKE};
use crate::format::settings::{EPISODE, EXAMPLE};
use crate::parse::{Entry, Fields, Node, Span, Value};

impl BakeReader<'_> {
    pub(super) fn text(&self, text: &str, span: Span) -> Option<TextId> {
        let found = self.world.rules.texts.iter().position(|known| known == text);
        if found.is_none() {
            self.report.error(span, format!("this bake is stale: no rule has `{text}`"), Some(REBAKE.into()));
        }
        found.map(TextId::at)
    }

    pub(super) fn value(&self, node: &Node, sort: ValueType) -> Option<f64> {
        match (sort, &node.value) {
            (ValueType::Truth, &Value::Truth(truth)) => Some(truth.into()),
            (ValueType::Number, _) => self.report.number(node, f64::MIN..=f64::MAX),
            (ValueType::Text, Value::Text(text)) => self.text(text, node.span).map(|text| text.0.into()),
            (ValueType::Thing, Value::Text(name)) if name == "none" => Some(ThingId::NONE.to_value()),
            (ValueType::Thing, Value::Text(name)) => {
                self.report.thing(name, node.span, &self.world.atlas).map(ThingId::to_value)
            }
            _ => self.report.mismatch(node, sort.described()),
        }
    }

    /// A table of props for each of some things. The result is sorted.
    pub(super) fn props(&self, things: &[Entry]) -> Option<Vec<(ThingId, PropId, f64)>> {
        let (Blueprint { rules, atlas, .. }, mut props) = (self.world, Vec::new());
        for owner in things {
            let thing = self.report.thing(&owner.key, owner.key_span, atlas)?;
            if !owner.node.is_table() {
                return self.report.mismatch(&owner.node, "a table of props");
            }
            for entry in owner.node.entries() {
                let mut own = rules.kind(atlas.declaration(thing).kind).props.iter().map(|spec| spec.id);
                let Some(prop) = own.find(|&prop| rules.prop(prop).name == entry.key) else {
                    self.report.error(entry.key_span, format!("`{}` has no `{}`", owner.key, entry.key), None);
                    return None;
                };
                props.push((thing, prop, self.value(&entry.node, rules.prop(prop).value_type)?));
            }
        }
        props.sort_by_key(|&(thing, prop, _)| (thing, prop));
        Some(props)
    }

    pub(super) fn example(&self, node: &Node) -> Option<Example> {
        let fields = Fields::new(node, &EXAMPLE, self.report);
        let name = fields.require("what", node.span)?;
        let what = self.text(self.report.text(name)?, name.span)?;
        let value = |entry: &Entry| {
            let name = self.text(&entry.key, entry.key_span)?;
            let emits = self.world.rules.effects_of_actors().filter_map(|effect| match effect {
                Effect::Emit { what: own, values } if *own == what => Some(values),
                _ => None,
            });
            let is_named = matches!(entry.node.value, Value::Text(_));
            let fits = |sort| is_named == matches!(sort, ValueType::Text | ValueType::Thing);
            let sort = emits.flatten().find(|&&(own, sort, _)| own == name && fits(sort)).map(|&(_, sort, _)| sort);
            let sort = sort.or_else(|| self.report.mismatch(&entry.node, "a value that this event is emitted with"))?;
            Some((name, sort, self.value(&entry.node, sort)?))
        };
        let actor = fields.get("by").map_or(Some(ThingId::NONE.to_value()), |by| self.value(by, ValueType::Thing))?;
        let values = fields.table("with").iter().map(value).collect::<Option<_>>()?;
        Some(Example { what, actor: ThingId::from_value(actor), values })
    }

    pub(super) fn episode(&self, node: &Node, home: SettlementId) -> Option<Episode> {
        let fields = Fields::new(node, &EPISODE, self.report);
        fields.require("day", node.span)?;
        let events: Vec<_> = fields.list("events").iter().filter_map(|event| self.example(event)).collect();
        let sets = self.props(fields.table("sets"))?;
        let is_unfit = |&(thing, prop, _): &(ThingId, PropId, f64)| {
            thing.home() != home || self.world.rules.prop(prop).value_type == ValueType::Thing
        };
        if sets.is_empty() || sets.iter().any(is_unfit) {
            return self.report.mismatch(node, "an episode that sets props in its own settlement, and no refs");
        }
        let is_awaited = events.iter().any(|event| self.world.rules.repertoire.awaited.contains(&event.what))
            || sets.iter().any(|&(_, prop, _)| self.is_read_from_outside(prop));
        let sets = sets.into_iter().map(|(thing, prop, value)| (thing.local() as u32, prop, value)).collect();
        Some(Episode { day: fields.whole("day")? as usize, events, sets, is_awaited })
    }

    /// By a plot, or in another settlement.
    fn is_read_from_outside(&self, prop: PropId) -> bool {
        let Blueprint { rules, publicity, .. } = self.world;
        let reads_it = |node: &loci_rules::Expr| node.reads().is_some_and(|(_, key)| key == Key::Prop(prop));
        rules.repertoire.conditions().any(|condition| condition.contains(reads_it))
            || publicity.all_sides().contains(&Side::Key(Key::Prop(prop)))
    }

    /// Plots are no part of a bake's fingerprint, so what they wait on is looked for at each load.
    pub(super) fn keep_awake_for_what_is_awaited(&self, bake: &mut Bake) {
        let rules = &self.world.rules;
        let by_date =
            self.premises.restless_hand.map(|hand| format!("its rules calculate with `clock.{}`", hand.name()));
        let counter = bake.counters.iter().find(|&&prop| self.is_read_from_outside(prop));
        let by_counter = counter.map(|&prop| format!("a plot or another settlement reads `{}`", rules.prop(prop).name));
        let by_event = |&(what, _): &(TextId, f64)| {
            let name = &rules.texts[what.index()];
            if rules.repertoire.awaited.contains(&what) {
                return Some(format!("a plot waits for its event `{name}`"));
            }
            rules.notables.iter().any(|it| it.text == what).then(|| format!("its event `{name}` is witnessed and told"))
        };
        for regime in bake.regimes.iter_mut().filter(|regime| regime.awake.is_none()) {
            let by_event = regime.recipes.iter().flat_map(|recipe| &recipe.emits).find_map(by_event);
            regime.awake = by_event.or_else(|| by_counter.clone()).or_else(|| by_date.clone());
        }
    }
}
