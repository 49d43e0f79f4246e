//! Bakes as the text of their file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Result, Write};
use std::ops::RangeInclusive;

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, DAYS, Daily, Example, Premises, Recipe, Regime};
use loci_rules::{GoodId, KindId, PropId, ThingId, ValueType};

/// `routine` has the props that residents move back and forth by themselves.
pub fn write_bakes(
    world: &Blueprint,
    bakes: &[Bake],
    routine: &BTreeSet<(KindId, PropId)>,
    seeds: RangeInclusive<u64>,
) -> String {
    let (rules, (first, last)) = (&world.rules, seeds.into_inner());
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for &(kind, prop) in routine {
        by_kind.entry(key(&rules.kind(kind).name)).or_default().push(quoted(&rules.prop(prop).name));
    }
    let routine: String = by_kind.iter().map(|(kind, props)| format!("{kind} = [{}]\n", props.join(", "))).collect();
    let mut text = format!(
        "# What each kind of settlement does in a day while it is dormant. Written by `loci bake`, from {DAYS} days.\n\
         # A row is a week, from Monday, and the last two rows repeat.\n\
         # A flow runs less often when its goods run short, its store is at its level, or its workers are fewer.\n\n\
         [bake]\nworld = \"{:016x}\"\nseeds = [{first}, {last}]\n\n[bake.routine]\n{routine}",
        world.fingerprint
    );
    let premises = Premises::with_every_prop(rules);
    // Writing to a string cannot fail.
    bakes.iter().for_each(|bake| _ = BakeWriter { world, premises: &premises, bake, out: &mut text }.settlement());
    text
}

fn quoted(name: &str) -> String {
    toml::Value::from(name).to_string()
}

fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare && !name.is_empty() { name.to_owned() } else { quoted(name) }
}

fn short(figure: f64, decimals: i32) -> String {
    let scale = 10_i64.pow(decimals as u32) as f64;
    ((figure * scale).round() / scale + 0.0).to_string()
}

fn daily(figures: &Daily) -> String {
    let figures = figures.map(|figure| short(figure, 2));
    let weeks: Vec<String> = figures.chunks(7).map(|week| week.join(", ")).collect();
    if weeks.iter().all(|week| *week == weeks[0]) {
        format!("[{}]", weeks[0])
    } else {
        format!("[\n  {},\n]", weeks.join(",\n  "))
    }
}

fn inline(entries: impl Iterator<Item = (String, String)>) -> String {
    let entries: Vec<_> = entries.map(|(name, value)| format!("{} = {value}", key(&name))).collect();
    format!("{{ {} }}", entries.join(", "))
}

struct BakeWriter<'a> {
    world: &'a Blueprint,
    premises: &'a Premises,
    bake: &'a Bake,
    out: &'a mut String,
}

impl BakeWriter<'_> {
    fn settlement(&mut self) -> Result {
        let (Blueprint { rules, atlas, .. }, bake) = (self.world, self.bake);
        let table = format!("bake.settlement.{}", key(&atlas.settlement_name(bake.exemplar)));
        writeln!(self.out, "\n[{table}]\nsize = {}", atlas.design(bake.exemplar).natives.len())?;
        if bake.unsettled_days > 0 {
            writeln!(self.out, "unsettled_days = {}", bake.unsettled_days)?;
        }
        if !bake.counters.is_empty() {
            let counters: Vec<_> = bake.counters.iter().map(|&prop| quoted(&rules.prop(prop).name)).collect();
            writeln!(self.out, "counters = [{}]", counters.join(", "))?;
        }
        for (crew, supports) in bake.crews.iter().filter_map(|crew| Some((crew, crew.supports?))) {
            writeln!(self.out, "crew.{} = {}", key(&self.name(crew.members[0])), short(supports, 3))?;
        }
        let Some((first, others)) = bake.regimes.split_first() else { return Ok(()) };
        self.day(&table, first)?;
        for ((good, store), level) in rules.goods.iter().zip(&bake.stores).zip(&first.levels) {
            if level.is_some() || !store.holders.is_empty() {
                writeln!(self.out, "\n[{table}.store.{}]", key(good))?;
            }
            level.iter().try_for_each(|level| writeln!(self.out, "level = {}", daily(level)))?;
            for &(holder, usual) in &store.holders {
                writeln!(self.out, "holders.{} = {}", key(&self.name(holder)), short(usual, 1))?;
            }
        }
        bake.examples.iter().try_for_each(|example| self.example(&format!("{table}.example"), example))?;
        if let Some(episode) = &bake.episode {
            writeln!(self.out, "\n[{table}.episode]\nday = {}", episode.day)?;
            for &(local, prop, value) in &episode.sets {
                self.prop("sets", (ThingId::new(bake.exemplar, local as usize), prop, value))?;
            }
            episode.events.iter().try_for_each(|event| self.example(&format!("{table}.episode.events"), event))?;
        }
        others.iter().try_for_each(|regime| self.regime(&format!("{table}.regime"), regime))
    }

    fn regime(&mut self, table: &str, regime: &Regime) -> Result {
        writeln!(self.out, "\n[[{table}]]")?;
        for (&(hand, _), &date) in self.premises.hands.iter().zip(&regime.circumstances.dates) {
            writeln!(self.out, "clock.{} = {}", hand.name(), self.value(date, hand.value_type()))?;
        }
        regime.circumstances.props.iter().try_for_each(|&changed| self.prop("props", changed))?;
        for (good, level) in self.world.rules.goods.iter().zip(&regime.levels) {
            level.iter().try_for_each(|level| writeln!(self.out, "level.{} = {}", key(good), daily(level)))?;
        }
        self.day(table, regime)
    }

    fn day(&mut self, table: &str, regime: &Regime) -> Result {
        let Blueprint { rules, atlas, .. } = self.world;
        regime.awake.iter().try_for_each(|why| writeln!(self.out, "awake = {}", quoted(why)))?;
        regime.recipes.iter().try_for_each(|recipe| self.flow(table, recipe))?;
        for export in &regime.exports {
            let (good, to) = (rules.good(export.good), atlas.name(ThingId::new(export.like, export.holder as usize)));
            let (good, to, amounts) = (quoted(good), quoted(&to), daily(&export.amounts));
            writeln!(self.out, "\n[[{table}.export]]\ngood = {good}\nto = {to}\namounts = {amounts}")?;
        }
        Ok(())
    }

    fn flow(&mut self, table: &str, recipe: &Recipe) -> Result {
        let (Blueprint { rules, atlas, .. }, bake) = (self.world, self.bake);
        writeln!(self.out, "\n[{table}.flow.{}]\nruns = {}", key(&recipe.name), daily(&recipe.runs))?;
        let goods = |amounts: &[(GoodId, f64)]| amounts.iter().map(|it| (rules.good(it.0).to_owned(), it.1)).collect();
        let emits = recipe.emits.iter().map(|&(what, times)| (rules.texts[what.index()].clone(), times)).collect();
        let workers = recipe.workers.iter().map(|&(crew, share)| (self.name(bake.crews[crew].members[0]), share));
        let sides: [(_, Vec<(String, f64)>); 4] = [
            ("uses", goods(&recipe.uses)),
            ("makes", goods(&recipe.makes)),
            ("emits", emits),
            ("workers", workers.collect()),
        ];
        for (side, amounts) in sides.into_iter().filter(|(_, amounts)| !amounts.is_empty()) {
            writeln!(self.out, "{side} = {}", inline(amounts.into_iter().map(|(name, it)| (name, short(it, 3)))))?;
        }
        if recipe.is_linear {
            writeln!(self.out, "linear = true")?;
        }
        for (heeded, share) in recipe.heeds.iter().map(|&(heeded, share)| (&bake.traits[heeded], share)) {
            let kind = |&local| atlas.declaration(ThingId::new(bake.exemplar, local as usize)).kind;
            let kinds: BTreeSet<_> = heeded.bearers.iter().map(|it| quoted(&rules.kind(kind(it)).name)).collect();
            let (prop, kinds) = (key(&rules.prop(heeded.prop).name), Vec::from_iter(kinds).join(", "));
            let (usual, share) = (short(heeded.usual, 6), short(share, 9));
            writeln!(self.out, "heeds.{prop} = {{ usual = {usual}, share = {share}, of = [{kinds}] }}")?;
        }
        Ok(())
    }

    fn example(&mut self, table: &str, Example { what, actor, values }: &Example) -> Result {
        let texts = &self.world.rules.texts;
        let (what, by) = (quoted(&texts[what.index()]), self.value(actor.to_value(), ValueType::Thing));
        writeln!(self.out, "\n[[{table}]]\nwhat = {what}\nby = {by}")?;
        // A read through `none` has no value to write.
        for &(name, sort, value) in values.iter().filter(|(.., value)| value.is_finite()) {
            writeln!(self.out, "with.{} = {}", key(&texts[name.index()]), self.value(value, sort))?;
        }
        Ok(())
    }

    fn prop(&mut self, under: &str, (thing, prop, value): (ThingId, PropId, f64)) -> Result {
        let (owner, prop) = (key(&self.world.atlas.name(thing)), self.world.rules.prop(prop));
        writeln!(self.out, "{under}.{owner}.{} = {}", key(&prop.name), self.value(value, prop.value_type))
    }

    fn name(&self, local: u32) -> String {
        self.world.atlas.name(ThingId::new(self.bake.exemplar, local as usize))
    }

    fn value(&self, value: f64, sort: ValueType) -> String {
        match sort {
            ValueType::Truth => (value > 0.0).to_string(),
            ValueType::Number => format!("{value:?}"),
            ValueType::Text => quoted(&self.world.rules.texts[value as usize]),
            ValueType::Thing => {
                quoted(&ThingId::from_value(value).some().map_or("none".into(), |thing| self.world.atlas.name(thing)))
            }
        }
    }
}
