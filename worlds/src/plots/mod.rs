//! Plots, compiled into the rulebook. They come after the atlas, since they call things by their full names.

mod compiler;
pub mod scoped;
mod transitions;

use std::collections::{BTreeMap, BTreeSet};

use loci_lod::Atlas;
use loci_lod::publicity::NEWS_PERIOD_MAX;
use loci_rules::expr::Slot;
use loci_rules::plot::{FAILED, Landmark, Line, Part, PartIndex, PlaceIndex, Plot, PlotValue, Repertoire, Sites};
use loci_rules::{Candidates, Duration, Effect, Expr, GoalId, KindId, PropId, Rulebook, ValueType};

use crate::format::plots::{PART, PART_SIZE, PLOT};
use crate::parse::{Entry, Fields, Node, Report, Span, Value, lookup};
use crate::source::document::Document;
use crate::texts::TextTable;
use compiler::PlotCompiler;
use scoped::ScopedNames;

/// The names in the `plots` pack.
const SCENE_AT: &str = "scene_at";
const ATTEND: &str = "attend_the_scene";
const ESSENTIAL: &str = "essential";
/// What a plot with `each` calls each match.
const SITE: &str = "site";

const DEFAULT_PATIENCE: Duration = Duration(10 * Duration::MINUTE.0);
/// Of parts, of values and of transitions, in one plot.
const ENTRIES_MAX: usize = 1000;
/// Through how many parts the kind of one that is given by an expression is worked out.
const INFERENCES_MAX: usize = 4;

pub fn read(
    document: &Document,
    (rules, atlas, scoped): (&Rulebook, &Atlas, &ScopedNames),
    texts: &mut TextTable,
    host: &mut BTreeMap<String, String>,
    report: &Report,
) -> Repertoire {
    let attend = lookup::position(ATTEND, &rules.goals).map(GoalId::at);
    let road = atlas.shortest_road().map_or(NEWS_PERIOD_MAX, |road| road.clamp(Duration::SECOND, NEWS_PERIOD_MAX));
    let mut repertoire = Repertoire {
        news_period: Duration(road.0 - road.0 % Duration::SECOND.0),
        summons: lookup::prop(SCENE_AT, ValueType::Thing, rules).zip(attend),
        essential: lookup::prop(ESSENTIAL, ValueType::Truth, rules),
        ..Repertoire::default()
    };
    for table in document.root.under("plot") {
        let fields = Fields::new(&table.node, &PLOT, report);
        host.extend(fields.host().map(|data| (format!("plot.{}", table.key), data)));
        let compiler = PlotCompiler::new(rules, (atlas, scoped), texts, report);
        let (places, named_by_parts) = Default::default();
        let plot = PlotReader { compiler, repertoire: &repertoire, places, named_by_parts, report }.plot(table, fields);
        repertoire.plots.push(plot);
    }
    repertoire.awaited = repertoire.transitions().flat_map(|transition| &transition.on).map(|on| on.what).collect();
    repertoire.awaited.sort_unstable();
    repertoire.has_sites = repertoire.plots.iter().any(|plot| plot.each.is_some());
    for (index, plot) in repertoire.plots.iter().enumerate().filter(|(_, plot)| plot.each.is_some()) {
        let signals =
            plot.transitions.iter().enumerate().filter_map(|(nth, it)| Some((it.on.as_ref()?.what, index, nth)));
        repertoire.awaited_at_sites.extend(signals);
    }
    repertoire.awaited_at_sites.sort_unstable();
    let name_of = |effect: &Effect| if let Effect::Emit { what, .. } = *effect { Some(what) } else { None };
    let emitted_in_shards: BTreeSet<_> = repertoire.effects_at_sites().filter_map(name_of).collect();
    for signal in repertoire.plots.iter_mut().flat_map(|plot| &mut plot.transitions).flat_map(|it| &mut it.on) {
        signal.comes_from_actors |= emitted_in_shards.contains(&signal.what);
    }
    repertoire
}

struct PlotReader<'a> {
    compiler: PlotCompiler<'a>,
    repertoire: &'a Repertoire,
    places: Vec<String>,
    /// In step with the parts.
    named_by_parts: Vec<Vec<Landmark>>,
    report: &'a Report,
}

impl PlotReader<'_> {
    fn plot(mut self, table: &Entry, fields: Fields) -> Plot {
        let [parts, values, transitions] = ["part", "value", "transition"].map(|key| {
            let entries = fields.table(key);
            entries.iter().for_each(|entry| self.report.check_name(&entry.key, entry.key_span, key != "transition"));
            if let Some(entry) = entries.get(ENTRIES_MAX) {
                self.report.error(entry.key_span, format!("a plot may have at most {ENTRIES_MAX} of these"), None);
            }
            &entries[..entries.len().min(ENTRIES_MAX)]
        });
        if !transitions.iter().any(|entry| entry.node.get("opens").is_some()) {
            fields.require("start", table.key_span);
        }
        let start = self.places(fields.list("start"));
        self.compiler.parts = parts.iter().map(|entry| (entry.key.clone(), Vec::new(), false)).collect();
        fields.get("each").into_iter().for_each(|selector| self.name_site(selector));
        self.compiler.values = values.iter().filter_map(|entry| self.value(entry, parts)).collect();
        for _ in 0..INFERENCES_MAX {
            for (index, entry) in parts.iter().enumerate() {
                let who = entry.node.get("who").unwrap_or(&entry.node);
                self.compiler.parts[index].1 = self.compiler.kinds_of(who);
                self.compiler.parts[index].2 = entry.node.get("count").is_some();
            }
        }
        let effects = transitions.iter().flat_map(|entry| entry.node.list("then"));
        effects.filter_map(Node::text).for_each(|effect| self.compiler.allow_for_becoming(effect));
        let mut parts: Vec<Part> = parts.iter().enumerate().map(|(index, entry)| self.part(index, entry)).collect();
        let each = fields.get("each").and_then(|selector| self.sites(selector));
        parts.extend(self.compiler.site.map(site_as_part));
        self.named_by_parts.resize(parts.len(), Vec::new());
        let transitions = transitions.iter().map(|entry| self.transition(entry, &parts)).collect();
        let failed = self.place(FAILED);
        let full_name = |landmark| if let Landmark::Thing(thing) = landmark { Some(thing) } else { None };
        Plot {
            name: table.key.clone(),
            patience: fields.parsed("patience", Duration::parse).unwrap_or(DEFAULT_PATIENCE),
            places: self.places,
            named: self.compiler.named.into_iter().filter_map(full_name).collect(),
            values: self.compiler.values,
            each,
            start,
            failed,
            parts,
            transitions,
        }
    }

    /// With `each`, the site is one more part.
    fn name_site(&mut self, selector: &Node) {
        let kinds = self.compiler.kinds_of(selector);
        self.compiler.site = Some(self.compiler.parts.len());
        self.compiler.parts.push((SITE.into(), kinds, false));
    }

    fn sites(&mut self, selector: &Node) -> Option<Sites> {
        let ((who, filter), part) = self.compiler.selector(selector).zip(self.compiler.site)?;
        let Candidates::OfKind(kind) = who.rule else {
            let help = "for one thing, leave out `each` and call it by its name";
            self.report.error(selector.span, "`each` must start with a kind", Some(help.into()));
            return None;
        };
        if filter.as_ref().is_some_and(|filter| filter.parts.len() > 1 || !filter.values.is_empty()) {
            self.report.error(selector.span, "`each` is read before any part or value is filled", None);
        }
        Some(Sites { kind, filter, part })
    }

    fn value(&mut self, entry: &Entry, parts: &[Entry]) -> Option<PlotValue> {
        if parts.iter().any(|part| part.key == entry.key) {
            self.report.error(
                entry.key_span,
                format!("`{}` is a part already", entry.key),
                Some("choose another name".into()),
            );
        }
        let (value_type, start) = match &entry.node.value {
            Value::Truth(truth) => (ValueType::Truth, f64::from(*truth)),
            Value::Text(text) => (ValueType::Text, f64::from(self.compiler.texts.intern(text))),
            Value::Integer(_) | Value::Float(_) => {
                (ValueType::Number, self.report.number(&entry.node, f64::MIN..=f64::MAX)?)
            }
            _ => return self.report.mismatch(&entry.node, "a number, a text, `true` or `false`"),
        };
        Some(PlotValue { name: entry.key.clone(), value_type, start })
    }

    /// A place is declared by being named.
    fn place(&mut self, name: &str) -> PlaceIndex {
        self.places.iter().position(|place| place == name).unwrap_or_else(|| {
            self.places.push(name.into());
            self.places.len() - 1
        })
    }

    /// Sorted.
    fn places(&mut self, names: &[Node]) -> Vec<PlaceIndex> {
        let mut places = Vec::new();
        for (node, name) in self.report.texts(names) {
            self.report.check_name(name, node.span, false);
            places.push(self.place(name));
        }
        places.sort_unstable();
        places
    }

    fn part_called(&self, name: &str, span: Span) -> Option<PartIndex> {
        self.report.find(name, span, "part", self.compiler.parts.iter().map(|(name, ..)| name.as_str()))
    }

    fn parts(&self, names: &[Node]) -> Vec<PartIndex> {
        let mut parts = Vec::new();
        for part in names.iter().filter_map(|node| self.part_called(self.report.text(node)?, node.span)) {
            parts.extend(Some(part).filter(|part| !parts.contains(part)));
        }
        parts
    }

    /// Reports a prop of the `plots` pack that none of a part's kinds has.
    fn require_prop(&self, part: PartIndex, (prop, name): (Option<PropId>, &str), span: Span) {
        let (rules, (part, kinds, _)) = (self.compiler.rules, &self.compiler.parts[part]);
        if prop.is_none_or(|prop| !kinds.is_empty() && kinds.iter().all(|&kind| rules.kind(kind).prop(prop).is_none()))
        {
            let help = "add \"plots\" to `world.use`, which gives it to every `person`; another kind must declare it";
            self.report.error(span, format!("for this, `{part}` needs the prop `{name}`"), Some(help.into()));
        }
    }

    /// Reports the keys that mean nothing without another.
    fn refuse_without(&self, node: &Node, keys: &[&str], needs: &str) {
        for entry in keys.iter().filter_map(|key| node.entry(key)) {
            self.report.error(entry.key_span, format!("`{}` needs {needs}", entry.key), None);
        }
    }

    fn part(&mut self, index: PartIndex, entry: &Entry) -> Part {
        let (is_short, named_before) = (entry.node.text().is_some(), self.compiler.named.len());
        let fields = Fields::new(if is_short { Node::EMPTY } else { &entry.node }, &PART, self.report);
        let who = if is_short { Some(&entry.node) } else { fields.require("who", entry.key_span) };
        let (who, filter) = who.and_then(|who| self.compiler.selector(who)).unzip();
        if let Some(Line { rule: Candidates::Exactly(_), .. }) = who {
            self.refuse_without(fields.node, &["in", "count", "suitability"], "a `who` that starts with a kind");
        }
        let size = |node: &Node, least| self.report.whole(node, least..=*PART_SIZE.end());
        let sizes = fields.get("count").and_then(|count| match count.items() {
            [both] => size(both, 1).map(|both| (both, both)),
            [least, most] => size(least, 1).and_then(|least| Some((least, size(most, least)?))),
            _ => self.report.mismatch(count, "a number, or [least, most]"),
        });
        let essential = fields.get("essential").filter(|_| fields.truth("essential") == Some(true));
        essential.iter().for_each(|node| self.require_prop(index, (self.repertoire.essential, ESSENTIAL), node.span));
        let is_shared = fields.truth("shared") == Some(true);
        if let Some(node) = essential.filter(|_| is_shared) {
            self.report.error(node.span, "a `shared` part cannot be essential", None);
        }
        let part = Part {
            name: entry.key.clone(),
            who: who.unwrap_or(Line::bare(Candidates::OfKind(KindId(0)))),
            filter: filter.flatten(),
            area: fields.get("in").and_then(|area| self.compiler.thing(area, 0)),
            suitability: fields.get("suitability").and_then(|number| self.compiler.number(number)),
            least: sizes.map_or(1, |sizes| sizes.0 as usize),
            most: sizes.map_or(1, |sizes| sizes.1 as usize),
            essential: essential.is_some(),
            is_shared,
        };
        self.named_by_parts.push(self.compiler.named[named_before..].to_vec());
        part
    }
}

/// To cast the site is to have it play itself.
fn site_as_part(part: PartIndex) -> Part {
    let itself = Candidates::Exactly(Expr::Participant(Slot::FOCUS));
    let who = Line { parts: vec![(Slot::FOCUS, part)], ..Line::bare(itself) };
    let (filter, area, suitability) = (None, None, None);
    Part { name: SITE.into(), who, filter, area, suitability, least: 1, most: 1, essential: false, is_shared: false }
}
