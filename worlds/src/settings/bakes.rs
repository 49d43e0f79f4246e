//! The `bake` table, which `loci bake` writes and a world with dormancy reads.

use std::fmt::Write;
use std::ops::RangeInclusive;

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, DAYS, Daily, Dormancy, Export, Recipe, Store};
use loci_rules::{Dice, Duration, GoodId, SettlementId, ThingId};

use crate::format::settings::{AMOUNT_A_RUN, BAKE, EXPORT, FIGURE, FLOW, SETTLEMENT, SIGNED_FIGURE, STORE};
use crate::parse::{Entry, Fields, Node, Report, Span};
use crate::source::document::Document;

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
    let reader = BakeReader { world, report };
    let bakes: Vec<Bake> = fields.table("settlement").iter().filter_map(|entry| reader.bake(entry)).collect();
    let position =
        |id| bakes.iter().position(|bake| world.atlas.are_alike(bake.exemplar, id)).map(|found| found as u32);
    let by_settlement = (0..world.atlas.settlements().len()).map(SettlementId::at).map(position).collect();
    Some(Dormancy { after, bakes, by_settlement })
}

struct BakeReader<'a> {
    world: &'a Blueprint,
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
        let mut stores = vec![Store::default(); self.world.rules.goods.len()];
        for store in fields.table("store") {
            self.good(&store.key, store.key_span)
                .into_iter()
                .for_each(|good| stores[good.index()] = self.store(&store.node, exemplar));
        }
        let exports = fields.list("export").iter().filter_map(|export| self.export(export, exemplar)).collect();
        Some(Bake {
            exemplar,
            recipes: fields.table("flow").iter().filter_map(|flow| self.recipe(flow)).collect(),
            stores,
            exports,
        })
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

    fn recipe(&self, entry: &Entry) -> Option<Recipe> {
        let fields = Fields::new(&entry.node, &FLOW, self.report);
        let amount =
            |entry: &Entry| self.good(&entry.key, entry.key_span).zip(self.report.number(&entry.node, AMOUNT_A_RUN));
        let [uses, makes] = ["uses", "makes"].map(|key| fields.table(key).iter().filter_map(amount).collect());
        let runs = self.daily(fields.require("runs", entry.key_span)?, FIGURE)?;
        Some(Recipe { name: entry.key.clone(), dice: Dice::named(&entry.key), runs, uses, makes })
    }

    fn store(&self, node: &Node, home: SettlementId) -> Store {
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
        Store { level: fields.get("level").and_then(|level| self.daily(level, FIGURE)), holders }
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

/// The text of a bake's file. `method` says how it was measured.
pub fn write_bakes(world: &Blueprint, bakes: &[Bake], method: &str) -> String {
    let mut text = format!(
        "# What each kind of settlement does in a day while it is dormant. Written by `loci bake`, from {method}.\n\
         # A row is a week, from Monday, and the last two rows repeat.\n\
         # A flow runs less often when its goods run short, or its store is at its level.\n\n\
         [bake]\nworld = \"{:016x}\"\n",
        world.fingerprint
    );
    // Writing to a string cannot fail.
    bakes.iter().for_each(|bake| _ = write_bake(&mut text, world, bake));
    text
}

fn write_bake(out: &mut String, Blueprint { rules, atlas, .. }: &Blueprint, bake: &Bake) -> std::fmt::Result {
    let quoted = |name: &str| toml::Value::from(name).to_string();
    let is_bare = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    let key = |name: &str| if is_bare(name) { name.to_owned() } else { quoted(name) };
    let short = |figure: f64| ((figure * 1000.0).round() / 1000.0 + 0.0).to_string();
    let daily = |figures: &Daily| {
        let figures = figures.map(|figure| short((figure * 100.0).round() / 100.0));
        let weeks: Vec<String> = figures.chunks(7).map(|week| week.join(", ")).collect();
        if weeks.iter().all(|week| *week == weeks[0]) {
            format!("[{}]", weeks[0])
        } else {
            format!("[\n  {},\n]", weeks.join(",\n  "))
        }
    };
    let table = format!("bake.settlement.{}", key(&atlas.settlement_name(bake.exemplar)));
    writeln!(out, "\n[{table}]\nsize = {}", atlas.design(bake.exemplar).natives.len())?;
    for recipe in &bake.recipes {
        writeln!(out, "\n[{table}.flow.{}]\nruns = {}", key(&recipe.name), daily(&recipe.runs))?;
        for (side, amounts) in
            [("uses", &recipe.uses), ("makes", &recipe.makes)].into_iter().filter(|(_, amounts)| !amounts.is_empty())
        {
            let amounts: Vec<_> = amounts
                .iter()
                .map(|&(good, amount)| format!("{} = {}", key(rules.good(good)), short(amount)))
                .collect();
            writeln!(out, "{side} = {{ {} }}", amounts.join(", "))?;
        }
    }
    for export in &bake.exports {
        let (good, to) =
            (quoted(rules.good(export.good)), quoted(&atlas.name(ThingId::new(export.like, export.holder as usize))));
        writeln!(out, "\n[[{table}.export]]\ngood = {good}\nto = {to}\namounts = {}", daily(&export.amounts))?;
    }
    for (good, store) in
        rules.goods.iter().zip(&bake.stores).filter(|(_, store)| store.level.is_some() || !store.holders.is_empty())
    {
        writeln!(out, "\n[{table}.store.{}]", key(good))?;
        store.level.iter().try_for_each(|level| writeln!(out, "level = {}", daily(level)))?;
        for &(holder, usual) in &store.holders {
            writeln!(
                out,
                "holders.{} = {}",
                key(&atlas.name(ThingId::new(bake.exemplar, holder as usize))),
                short((usual * 10.0).round() / 10.0)
            )?;
        }
    }
    Ok(())
}
