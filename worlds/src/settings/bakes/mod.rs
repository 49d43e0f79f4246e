//! The `bake` table, which `loci bake` writes and a world with dormancy reads.

mod events;
mod write;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use loci_lod::Blueprint;
use loci_lod::bake::{
    Bake, Circumstances, Crew, DAYS, Daily, Dormancy, Export, Premises, Recipe, Regime, Store, Trait,
};
use loci_rules::expr::ClockHand;
use loci_rules::{Dice, Duration, GoodId, KindId, PropId, SettlementId, ThingId, Time, ValueType};

use crate::format::settings::{
    AMOUNT_A_RUN, BAKE, EXPORT, FIGURE, FLOW, HEED, REGIME, SETTLEMENT, SHARE, SIGNED_FIGURE, STORE,
};
use crate::parse::{Entry, Fields, Node, Report, Span, lookup};
use crate::source::document::Document;
pub use write::write_bakes;

const DEFAULT_AFTER: Duration = Duration::HOUR;
const REBAKE: &str = "run `loci bake` on this world, with the same `--set`s";

/// `None` unless the world turns dormancy on. A bake that is not used is not checked either.
pub fn read(membrane: Fields, document: &Document, world: &Blueprint, report: &Report) -> Option<Dormancy> {
    let after = membrane.parsed("dormant_after", Duration::parse).unwrap_or(DEFAULT_AFTER);
    let switch = membrane.get("dormancy").filter(|_| membrane.truth("dormancy") == Some(true))?;
    let Some(table) = document.root.get("bake") else {
        report.error(switch.span, "dormancy needs a bake, and this world has none", Some(REBAKE.into()));
        return None;
    };
    let fields = Fields::new(table, &BAKE, report);
    let stamp = fields.require("world", table.span)?;
    if report.text(stamp)? != format!("{:016x}", world.fingerprint) {
        report.error(stamp.span, "this bake is stale: the world has changed since it was made", Some(REBAKE.into()));
        return None;
    }
    let premises = premises(fields, world, report);
    let seeds = match fields.list("seeds") {
        [first, last] => report.whole(first, 0..=u64::MAX).zip(report.whole(last, 0..=u64::MAX)),
        _ => None,
    };
    let reader = BakeReader { world, premises: &premises, report };
    let bakes: Vec<Bake> = fields.table("settlement").iter().filter_map(|entry| reader.bake(entry)).collect();
    let position =
        |id| bakes.iter().position(|bake| world.atlas.are_alike(bake.exemplar, id)).map(|found| found as u32);
    let by_settlement = (0..world.atlas.settlements().len()).map(SettlementId::at).map(position).collect();
    Some(Dormancy { after, premises, seeds: seeds.map(|(first, last)| first..=last), bakes, by_settlement })
}

fn premises(bake: Fields, Blueprint { rules, .. }: &Blueprint, report: &Report) -> Premises {
    if bake.get("routine").is_none() {
        // Unmeasured, the routine is all that residents could change.
        let written = Premises::written_by_actors(rules);
        return Premises::new(rules, |_, spec| written.contains(&spec.id));
    }
    let mut routine = BTreeSet::new();
    for entry in bake.table("routine") {
        match lookup::kind(&entry.key, rules) {
            Some(kind) => routine.extend(report.texts(entry.node.items()).map(|(_, prop)| (kind, prop))),
            None => report.error(entry.key_span, format!("there is no kind `{}`", entry.key), Some(REBAKE.into())),
        }
    }
    Premises::new(rules, |kind, spec| routine.contains(&(kind, rules.prop(spec.id).name.as_str())))
}

struct BakeReader<'a> {
    world: &'a Blueprint,
    premises: &'a Premises,
    report: &'a Report,
}

impl BakeReader<'_> {
    fn bake(&self, entry: &Entry) -> Option<Bake> {
        let (atlas, report) = (&self.world.atlas, self.report);
        let fields = Fields::new(&entry.node, &SETTLEMENT, report);
        let exemplar = atlas.find(&entry.key).map(ThingId::home);
        let Some(exemplar) = exemplar.filter(|&id| fields.whole("size") == Some(atlas.design(id).natives.len() as u64))
        else {
            report.error(
                entry.key_span,
                format!("this bake is stale: `{}` is not as it was", entry.key),
                Some(REBAKE.into()),
            );
            return None;
        };
        let rules = &self.world.rules;
        let (stores, crews) =
            (vec![Store::default(); rules.goods.len()], Crew::all_of(&self.world.rules, &self.world.atlas, exemplar));
        let mut bake = Bake { exemplar, stores, crews, ..Bake::default() };
        for (crew, supports) in self.by_crew(fields.table("crew"), &bake) {
            bake.crews[crew].supports = Some(supports);
        }
        let dates = self.premises.dates_on(rules, Time(0)).collect();
        let mut first = self.regime(fields, Circumstances { dates, props: Vec::new() }, &mut bake);
        for store in fields.table("store") {
            let Some(good) = self.good(&store.key, store.key_span) else { continue };
            (bake.stores[good.index()], first.levels[good.index()]) = self.store(&store.node, exemplar);
        }
        bake.regimes.push(first);
        for node in fields.list("regime") {
            let fields = Fields::new(node, &REGIME, report);
            let mut regime = self.regime(fields, self.circumstances(fields, node.span)?, &mut bake);
            for level in fields.table("level") {
                regime.levels[self.good(&level.key, level.key_span)?.index()] = self.daily(&level.node, FIGURE);
            }
            bake.regimes.push(regime);
        }
        bake.unsettled_days = fields.whole("unsettled_days").unwrap_or(0) as usize;
        let counters: Vec<&str> = report.texts(fields.list("counters")).map(|(_, name)| name).collect();
        let props = (0..rules.props.len()).map(PropId::at);
        bake.counters = props.filter(|&prop| counters.contains(&rules.prop(prop).name.as_str())).collect();
        bake.examples = fields.list("example").iter().filter_map(|example| self.example(example)).collect();
        bake.episode = fields.get("episode").and_then(|episode| self.episode(episode, exemplar));
        self.keep_awake_for_what_is_awaited(&mut bake);
        Some(bake)
    }

    /// With no levels yet.
    fn regime(&self, fields: Fields, circumstances: Circumstances, bake: &mut Bake) -> Regime {
        Regime {
            circumstances,
            awake: fields.text("awake").map(Into::into),
            recipes: fields.table("flow").iter().filter_map(|flow| self.recipe(flow, bake)).collect(),
            levels: vec![None; bake.stores.len()],
            exports: fields.list("export").iter().filter_map(|export| self.export(export, bake.exemplar)).collect(),
        }
    }

    fn circumstances(&self, regime: Fields, span: Span) -> Option<Circumstances> {
        let date = |&(hand, _): &(ClockHand, _)| {
            let Some(entry) = regime.table("clock").iter().find(|entry| entry.key == hand.name()) else {
                self.report.error(span, format!("this regime needs `clock.{}`", hand.name()), Some(REBAKE.into()));
                return None;
            };
            self.value(&entry.node, hand.value_type())
        };
        let dates = self.premises.hands.iter().map(date).collect::<Option<_>>()?;
        Some(Circumstances { dates, props: self.props(regime.table("props"))? })
    }

    /// Shares, each under the name of one of a crew.
    fn by_crew(&self, entries: &[Entry], bake: &Bake) -> Vec<(usize, f64)> {
        let share = |entry: &Entry| {
            let member = self.report.thing(&entry.key, entry.key_span, &self.world.atlas)?;
            let has_it =
                |crew: &Crew| member.home() == bake.exemplar && crew.members.contains(&(member.local() as u32));
            let crew = bake.crews.iter().position(has_it);
            let crew =
                crew.or_else(|| self.report.mismatch(&entry.node, "the share of one of this settlement's actors"));
            crew.zip(self.report.number(&entry.node, SHARE))
        };
        entries.iter().filter_map(share).collect()
    }

    fn heed(&self, entry: &Entry, bake: &mut Bake) -> Option<(usize, f64)> {
        let (Blueprint { rules, atlas, .. }, report) = (self.world, self.report);
        let fields = Fields::new(&entry.node, &HEED, report);
        let [of, usual, share] = ["of", "usual", "share"].map(|key| fields.require(key, entry.key_span));
        let prop = lookup::prop(&entry.key, ValueType::Number, rules);
        let prop = prop.or_else(|| report.mismatch(&entry.node, "a table named after a prop that is a number"))?;
        let kinds: Vec<KindId> = report.texts(of?.items()).filter_map(|(_, kind)| lookup::kind(kind, rules)).collect();
        let bearers = kinds.iter().flat_map(|&kind| atlas.design(bake.exemplar).of_kind(kind)).copied().collect();
        let heeded = Trait { prop, bearers, usual: report.number(usual?, SIGNED_FIGURE)? };
        let position = bake.traits.iter().position(|other| *other == heeded).unwrap_or_else(|| {
            bake.traits.push(heeded);
            bake.traits.len() - 1
        });
        Some((position, report.number(share?, SIGNED_FIGURE)?))
    }

    fn good(&self, name: &str, span: Span) -> Option<GoodId> {
        self.report.good(name, span, &self.world.rules)
    }

    fn daily(&self, node: &Node, range: RangeInclusive<f64>) -> Option<Daily> {
        let figures: Vec<f64> =
            node.items().iter().map(|day| self.report.number(day, range.clone())).collect::<Option<_>>()?;
        if ![7, DAYS].contains(&figures.len()) {
            return self.report.mismatch(node, "a number for each day of one week, or of four");
        }
        Some(std::array::from_fn(|day| figures[day % figures.len()]))
    }

    fn recipe(&self, entry: &Entry, bake: &mut Bake) -> Option<Recipe> {
        let fields = Fields::new(&entry.node, &FLOW, self.report);
        let amount =
            |entry: &Entry| self.good(&entry.key, entry.key_span).zip(self.report.number(&entry.node, AMOUNT_A_RUN));
        let [uses, makes] = ["uses", "makes"].map(|key| fields.table(key).iter().filter_map(amount).collect());
        let runs = self.daily(fields.require("runs", entry.key_span)?, FIGURE)?;
        let emitted =
            |entry: &Entry| self.text(&entry.key, entry.key_span).zip(self.report.number(&entry.node, AMOUNT_A_RUN));
        let mut workers = self.by_crew(fields.table("workers"), bake);
        workers.retain(|&(_, share)| share > 0.0);
        Some(Recipe {
            name: entry.key.clone(),
            dice: Dice::named(&entry.key),
            runs,
            uses,
            makes,
            emits: fields.table("emits").iter().filter_map(emitted).collect(),
            workers,
            is_linear: fields.truth("linear") == Some(true),
            heeds: fields.table("heeds").iter().filter_map(|heed| self.heed(heed, bake)).collect(),
        })
    }

    /// With its level at the start.
    fn store(&self, node: &Node, home: SettlementId) -> (Store, Option<Daily>) {
        let fields = Fields::new(node, &STORE, self.report);
        let holder = |entry: &Entry| {
            let holder = self.report.thing(&entry.key, entry.node.span, &self.world.atlas)?;
            let usual = self.report.number(&entry.node, FIGURE)?;
            if holder.home() == home {
                Some((holder.local() as u32, usual))
            } else {
                self.report.mismatch(&entry.node, "a holder in this settlement")
            }
        };
        let mut holders: Vec<(u32, f64)> = fields.table("holders").iter().filter_map(holder).collect();
        holders.sort_by(|a, b| b.1.total_cmp(&a.1));
        (Store { holders }, fields.get("level").and_then(|level| self.daily(level, FIGURE)))
    }

    fn export(&self, node: &Node, home: SettlementId) -> Option<Export> {
        let (atlas, report) = (&self.world.atlas, self.report);
        let fields = Fields::new(node, &EXPORT, report);
        let [good, to, amounts] = ["good", "to", "amounts"].map(|key| fields.require(key, node.span));
        let (good, holder) =
            (self.good(report.text(good?)?, good?.span)?, report.thing(report.text(to?)?, to?.span, atlas)?);
        let road = atlas.settlement(home).roads.iter().position(|road| road.to.settlement == holder.home());
        let road = road.or_else(|| report.mismatch(to?, "a holder at the end of one of this settlement's roads"))?;
        Some(Export {
            good,
            road,
            holder: holder.local() as u32,
            like: holder.home(),
            amounts: self.daily(amounts?, SIGNED_FIGURE)?,
        })
    }
}
