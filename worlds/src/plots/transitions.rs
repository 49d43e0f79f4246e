//! A plot's transitions: what each waits for, and what it does.

use loci_rules::plot::{Joining, Landmark, Part, PartIndex, Scene, Signal, Transition};
use loci_rules::{Duration, DurationRange, Effect, Expr, Geography, KindId, RoleId, TextId, Window};

use super::{PlotReader, SCENE_AT};
use crate::format::plots::TRANSITION;
use crate::parse::{Entry, Fields, Node};

const DEFAULT_WITHIN: Duration = Duration::DAY;

impl PlotReader<'_> {
    pub fn transition(&mut self, entry: &Entry, parts: &[Part]) -> Transition {
        let (fields, named_before) = (Fields::new(&entry.node, &TRANSITION, self.report), self.compiler.named.len());
        let when = fields.get("when").and_then(|when| self.compiler.condition(when, 0));
        let cast = self.parts(fields.list("cast"));
        let [pin, unpin] = ["pin", "unpin"]
            .map(|key| fields.list(key).iter().filter_map(|area| self.compiler.thing(area, 0)).collect());
        let wait = |key: &str| Some(format!("{key} {}", fields.get(key)?.text()?));
        let mut transition = Transition {
            name: entry.key.clone(),
            opens: fields.whole("opens").map(|most| most as usize),
            from: self.places(fields.list("from")),
            to: self.places(fields.list("to")),
            otherwise: fields.get("else").map(|places| self.places(places.items())),
            after: fields.parsed("after", DurationRange::parse).unwrap_or_default(),
            during: fields.parsed("during", Window::parse),
            on: self.signal(fields, parts),
            scene: self.scene(fields, &cast, parts),
            join: fields.table("join").iter().filter_map(|entry| self.joining(entry)).collect(),
            release: self.parts(fields.list("release")),
            then: self.compiler.effects(fields.list("then")),
            waits: ["after", "on", "in", "when", "at", "during", "within"].into_iter().filter_map(wait).collect(),
            landmarks: self.compiler.named[named_before..].to_vec(),
            when,
            cast,
            pin,
            unpin,
        };
        let of_parts: Vec<_> = transition.fills().flat_map(|part| &self.named_by_parts[part]).copied().collect();
        transition.landmarks.extend(of_parts);
        self.check_source(entry, fields, &transition);
        transition
    }

    /// A transition takes a token, or else opens an instance. Either way something must keep it from firing without end.
    fn check_source(&self, entry: &Entry, fields: Fields, transition: &Transition) {
        let report = self.report;
        let Some(opens) = entry.node.entry("opens") else {
            if let Some(from) = fields.require("from", entry.key_span).filter(|from| from.items().is_empty()) {
                let help = "to fire again and again, take a token from a place and give it back";
                report.error(from.span, "a transition must take a token", Some(help.into()));
            }
            return;
        };
        if let Some(from) = entry.node.entry("from") {
            report.error(
                from.key_span,
                "a transition that `opens` an instance takes no token",
                Some("leave out `from`".into()),
            );
        }
        let is_timed = transition.after.least > Duration::ZERO
            || fields.get("after").is_some_and(|it| report.has_error_at(it.span));
        if fields.get("on").is_none() && !is_timed {
            report.error(opens.key_span, "`opens` needs an `on`, or an `after` that is more than 0s", None);
        }
    }

    /// An area that can be told without reading the world, since each event is held against it.
    fn earshot(&mut self, node: &Node) -> Option<Landmark> {
        let (atlas, report) = (self.compiler.atlas, self.report);
        if self.compiler.site.is_none() {
            return report.area(node, atlas).map(Landmark::Thing);
        }
        let line = self.compiler.thing(node, 0)?;
        let is_site = matches!(line.rule, Expr::Participant(slot) if slot == line.parts[0].0);
        match Landmark::of(&line.rule).or(is_site.then_some(Landmark::Site)) {
            Some(Landmark::Thing(_)) => report.area(node, atlas).map(Landmark::Thing),
            Some(Landmark::Site) if !self.may_be_an_area(line.parts[0].1) => {
                let help = "for the events of a thing, write `bind = { site = \"actor\" }`, or the value that names it";
                report.error(node.span, "no site of this plot is an area", Some(help.into()));
                None
            }
            None => report.mismatch(node, "`site` or the name of an area"),
            landmark => landmark,
        }
    }

    fn may_be_an_area(&self, part: PartIndex) -> bool {
        let (atlas, kinds) = (self.compiler.atlas, &self.compiler.parts[part].1);
        let is_one = |&(_, thing): &(u32, _)| atlas.is_area(thing) && kinds.contains(&atlas.kind_of(thing));
        // A pack may be used in a world that has no such site at all.
        kinds.iter().all(|&kind| atlas.settlements_with(kind) == 0) || atlas.first_instances().iter().any(is_one)
    }

    fn signal(&mut self, fields: Fields, parts: &[Part]) -> Option<Signal> {
        let (rules, report) = (self.compiler.rules, self.report);
        let Some(on) = fields.get("on") else {
            self.refuse_without(fields.node, &["in", "bind"], "an `on`");
            return None;
        };
        let name = report.text(on)?;
        report.check_name(name, on.span, false);
        let what = TextId(self.compiler.texts.intern(name));
        let area = fields.get("in").and_then(|area| self.earshot(area));
        let (mut bind, mut keep) = (Vec::new(), Vec::new());
        for entry in fields.table("bind") {
            let values = &self.compiler.values;
            let names = parts.iter().map(|part| &*part.name).chain(values.iter().map(|value| &*value.name));
            let found = report.find(
                &entry.key,
                entry.key_span,
                if values.is_empty() { "part" } else { "part or value" },
                names,
            );
            let Some((part, value)) = found.zip(report.text(&entry.node)) else { continue };
            if let Some(own) = part.checked_sub(parts.len()) {
                keep.push((own, TextId(self.compiler.texts.intern(value))));
                continue;
            }
            if parts[part].least > 1 {
                let message = format!("an event gives one thing, and `{}` needs {}", entry.key, parts[part].least);
                report.error(entry.key_span, message, None);
            }
            bind.push((part, (value != "actor").then(|| TextId(self.compiler.texts.intern(value)))));
        }
        let emits = |effect: &Effect| matches!(*effect, Effect::Emit { what: other, .. } if other == what);
        Some(Signal { what, area, bind, keep, comes_from_actors: rules.effects_of_actors().any(emits) })
    }

    fn scene(&mut self, fields: Fields, cast: &[PartIndex], parts: &[Part]) -> Option<Scene> {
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
        for name in cast.iter().filter(|&&part| parts[part].is_shared).map(|&part| &parts[part].name) {
            let help = format!("cast another part for the scene, with `who = \"{name}\"`");
            self.report.error(at.span, format!("`{name}` is `shared`, so it cannot be called to a scene"), Some(help));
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
