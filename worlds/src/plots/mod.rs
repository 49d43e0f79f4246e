//! Plots, compiled into the rulebook. They come after the atlas, since they call things by their full names.

mod compiler;

use std::collections::BTreeMap;

use loci_lod::Atlas;
use loci_rules::plot::{
    FAILED, Joining, Line, Part, PartIndex, PlaceIndex, Plot, Repertoire, Scene, Signal, Transition,
};
use loci_rules::{
    Candidates, Duration, DurationRange, Effect, Expr, Geography, GoalId, KindId, PropId, RoleId, Rulebook, TextId,
    ValueType, Window,
};

use crate::format::plots::{PART, PART_SIZE, PLOT, TRANSITION};
use crate::parse::{Entry, Fields, Node, Report, Span, lookup};
use crate::source::document::Document;
use crate::texts::TextTable;
use compiler::PlotCompiler;

/// The names in the `plots` pack.
const SCENE_AT: &str = "scene_at";
const ATTEND: &str = "attend_the_scene";
const ESSENTIAL: &str = "essential";

const DEFAULT_PATIENCE: Duration = Duration(10 * Duration::MINUTE.0);
const DEFAULT_WITHIN: Duration = Duration::DAY;
/// Of parts, and of transitions, in one plot.
const ENTRIES_MAX: usize = 1000;
/// Through how many parts the kind of one that is given by an expression is worked out.
const INFERENCES_MAX: usize = 4;

pub fn read(
    document: &Document,
    (rules, atlas): (&Rulebook, &Atlas),
    texts: &mut TextTable,
    host: &mut BTreeMap<String, String>,
    report: &Report,
) -> Repertoire {
    let attend = lookup::position(ATTEND, &rules.goals).map(GoalId::at);
    let mut repertoire = Repertoire {
        summons: lookup::prop(SCENE_AT, ValueType::Thing, rules).zip(attend),
        essential: lookup::prop(ESSENTIAL, ValueType::Truth, rules),
        ..Repertoire::default()
    };
    for table in document.root.under("plot") {
        let fields = Fields::new(&table.node, &PLOT, report);
        host.extend(fields.host().map(|data| (format!("plot.{}", table.key), data)));
        let compiler = PlotCompiler::new(rules, atlas, texts, report);
        let plot = PlotReader { compiler, repertoire: &repertoire, places: Vec::new(), report }.plot(table, fields);
        repertoire.plots.push(plot);
    }
    repertoire.awaited = repertoire.transitions().flat_map(|transition| &transition.on).map(|on| on.what).collect();
    repertoire.awaited.sort_unstable();
    repertoire
}

struct PlotReader<'a> {
    compiler: PlotCompiler<'a>,
    repertoire: &'a Repertoire,
    places: Vec<String>,
    report: &'a Report,
}

impl<'a> PlotReader<'a> {
    fn plot(mut self, table: &Entry, fields: Fields) -> Plot {
        let [parts, transitions] = ["part", "transition"].map(|key| {
            let entries = fields.table(key);
            entries.iter().for_each(|entry| self.report.check_name(&entry.key, entry.key_span, key == "part"));
            if let Some(entry) = entries.get(ENTRIES_MAX) {
                self.report.error(entry.key_span, format!("a plot may have at most {ENTRIES_MAX} of these"), None);
            }
            &entries[..entries.len().min(ENTRIES_MAX)]
        });
        fields.require("start", table.key_span);
        let start = self.places(fields.list("start"));
        self.compiler.parts = parts.iter().map(|entry| (entry.key.clone(), Vec::new(), false)).collect();
        for _ in 0..INFERENCES_MAX {
            for (index, entry) in parts.iter().enumerate() {
                let who = entry.node.get("who").unwrap_or(&entry.node);
                self.compiler.parts[index].1 = self.compiler.kinds_of(who);
                self.compiler.parts[index].2 = entry.node.get("count").is_some();
            }
        }
        let effects = transitions.iter().flat_map(|entry| entry.node.list("then"));
        effects.filter_map(Node::text).for_each(|effect| self.compiler.allow_for_becoming(effect));
        let parts: Vec<Part> = parts.iter().enumerate().map(|(index, entry)| self.part(index, entry)).collect();
        let transitions = transitions.iter().map(|entry| self.transition(entry, &parts)).collect();
        let failed = self.place(FAILED);
        Plot {
            name: table.key.clone(),
            patience: fields.parsed("patience", Duration::parse).unwrap_or(DEFAULT_PATIENCE),
            places: self.places,
            named: self.compiler.named,
            start,
            failed,
            parts,
            transitions,
        }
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
        let is_short = entry.node.text().is_some();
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
        Part {
            name: entry.key.clone(),
            who: who.unwrap_or(Line { rule: Candidates::OfKind(KindId(0)), parts: Vec::new() }),
            filter: filter.flatten(),
            area: fields.get("in").and_then(|area| self.compiler.thing(area, 0)),
            suitability: fields.get("suitability").and_then(|number| self.compiler.number(number)),
            least: sizes.map_or(1, |sizes| sizes.0 as usize),
            most: sizes.map_or(1, |sizes| sizes.1 as usize),
            essential: essential.is_some(),
        }
    }

    fn transition(&mut self, entry: &Entry, parts: &[Part]) -> Transition {
        let fields = Fields::new(&entry.node, &TRANSITION, self.report);
        if let Some(from) = fields.require("from", entry.key_span).filter(|from| from.items().is_empty()) {
            let help = "to fire again and again, take a token from a place and give it back";
            self.report.error(from.span, "a transition must take a token", Some(help.into()));
        }
        let when = fields.get("when").and_then(|when| self.compiler.condition(when, 0));
        let cast = self.parts(fields.list("cast"));
        let [pin, unpin] = ["pin", "unpin"]
            .map(|key| fields.list(key).iter().filter_map(|area| self.compiler.thing(area, 0)).collect());
        let wait = |key: &str| Some(format!("{key} {}", fields.get(key)?.text()?));
        Transition {
            name: entry.key.clone(),
            from: self.places(fields.list("from")),
            to: self.places(fields.list("to")),
            otherwise: fields.get("else").map(|places| self.places(places.items())),
            after: fields.parsed("after", DurationRange::parse).unwrap_or_default(),
            during: fields.parsed("during", Window::parse),
            on: self.signal(fields, parts),
            scene: self.scene(fields, &cast),
            join: fields.table("join").iter().filter_map(|entry| self.joining(entry)).collect(),
            release: self.parts(fields.list("release")),
            then: fields.list("then").iter().filter_map(|effect| self.compiler.effects(effect)).collect(),
            waits: ["after", "on", "in", "when", "at", "during", "within"].into_iter().filter_map(wait).collect(),
            when,
            cast,
            pin,
            unpin,
        }
    }

    fn signal(&mut self, fields: Fields, parts: &[Part]) -> Option<Signal> {
        let (rules, atlas, report) = (self.compiler.rules, self.compiler.atlas, self.report);
        let Some(on) = fields.get("on") else {
            self.refuse_without(fields.node, &["in", "bind"], "an `on`");
            return None;
        };
        let name = report.text(on)?;
        report.check_name(name, on.span, false);
        let what = TextId(self.compiler.texts.intern(name));
        let area = fields.get("in").and_then(|area| report.area(area, atlas));
        let mut bind = Vec::new();
        for entry in fields.table("bind") {
            let Some((part, value)) = self.part_called(&entry.key, entry.key_span).zip(report.text(&entry.node)) else {
                continue;
            };
            if parts[part].least > 1 {
                let message = format!("an event gives one thing, and `{}` needs {}", entry.key, parts[part].least);
                report.error(entry.key_span, message, None);
            }
            bind.push((part, (value != "actor").then(|| TextId(self.compiler.texts.intern(value)))));
        }
        let emits = |effect: &Effect| matches!(*effect, Effect::Emit { what: other, .. } if other == what);
        Some(Signal { what, area, bind, comes_from_actors: rules.effects_of_actors().any(emits) })
    }

    fn scene(&mut self, fields: Fields, cast: &[PartIndex]) -> Option<Scene> {
        let Some(at) = fields.get("at") else {
            self.refuse_without(fields.node, &["within", "lasts"], "an `at`, which makes a scene");
            return None;
        };
        if fields.list("cast").is_empty() {
            self.refuse_without(fields.node, &["at"], "a `cast` to gather");
        }
        let (rules, scene_at) = (self.compiler.rules, self.repertoire.summons.map(|(prop, _)| prop));
        let walks = |&kind: &KindId| !rules.kind(kind).performs.is_empty() && !rules.kind(kind).player;
        for &part in cast.iter().filter(|&&part| self.compiler.parts[part].1.iter().any(walks)) {
            self.require_prop(part, (scene_at, SCENE_AT), at.span);
        }
        let within = fields.parsed("within", Duration::parse).unwrap_or(DEFAULT_WITHIN);
        let lasts = fields.parsed("lasts", Duration::parse).unwrap_or_default();
        Some(Scene { at: self.compiler.thing(at, 0)?, within, lasts })
    }

    fn joining(&mut self, entry: &Entry) -> Option<Joining> {
        let (rules, report, node) = (self.compiler.rules, self.report, &entry.node);
        let (part, text) = self.part_called(&entry.key, entry.key_span).zip(report.text(node))?;
        let Some((role, site)) = text.split_once(" at ") else {
            report.error(node.span, "a role needs a site", Some("write it as \"ROLE at SITE\"".into()));
            return None;
        };
        let role = RoleId::at(report.rule_called(role.trim(), node.span, "role", &rules.roles)?);
        let site = self.compiler.thing(node, text.len() - site.len())?;
        let named = if let Expr::Constant(id) = site.rule { loci_rules::ThingId::from_value(id).some() } else { None };
        let kinds: Vec<_> = named.iter().map(|&site| self.compiler.atlas.kind_of(site)).collect();
        if let Some((message, help)) = rules.misplaced(role, &kinds) {
            report.error(node.span, message, Some(help));
        }
        let kinds = &self.compiler.parts[part].1;
        if !kinds.is_empty() && !kinds.iter().any(|&kind| rules.is_a(kind, rules.role(role).kind)) {
            let message = format!("`{}` is not of a kind that `{}` is for", entry.key, rules.role(role).name);
            report.error(entry.key_span, message, None);
        }
        Some(Joining { part, role, site })
    }
}
