//! What a world adds to its actors' minds and its rules' vocabulary: sensors, motivations, derived beliefs and named effects.
//! Each is written as expressions, or with `native = true` names code that the program has registered.

use std::collections::BTreeMap;
use std::sync::Arc;

use loci_rules::expr::Slot;
use loci_rules::extension::{Extensions, Primitive};
use loci_rules::sensor::{SensorRule, Shape};
use loci_rules::spelling::suggest;
use loci_rules::syntax::{Alias, Participant};
use loci_rules::temperament::{Formula, MOTIVE_VARIABLES, Motive};
use loci_rules::{Expr, NamedBelief, NamedEffect, Rulebook, ValueType};

use super::{RuleCompiler, participant};
use crate::format::minds::{BELIEF, MOTIVATION, SENSOR};
use crate::format::rules::EFFECT;
use crate::parse::{Entry, Fields, Node, Report, lookup};

const DEFAULT_FACTOR_MAX: f64 = 10.0;

/// The registered code for a table that says `native = true`.
pub fn native<T: ?Sized>(
    fields: Fields,
    entry: &Entry,
    registered: &BTreeMap<String, Arc<T>>,
    report: &Report,
) -> Option<Arc<T>> {
    let is_native = fields.truth("native") == Some(true);
    if let Some(inputs) = fields.get("inputs").filter(|_| !is_native) {
        report.error(inputs.span, "only code has `inputs`", Some("add `native = true`".into()));
    }
    let code = registered.get(&entry.key).filter(|_| is_native);
    if is_native && code.is_none() {
        let help = suggest(&entry.key, registered.keys())
            .unwrap_or_else(|| "this world runs only in the program that has that code".into());
        report.error(
            entry.key_span,
            format!("`{}` is native, and no code has been registered under that name", entry.key),
            Some(help),
        );
    }
    code.cloned()
}

/// Stands in for code that is missing, so that the rest of its effect can still be checked. Such a world never runs.
struct Unregistered;

impl Primitive for Unregistered {
    fn amount(&self, _: usize, _: &[f64]) -> f64 {
        f64::NAN
    }
}

/// Their texts are compiled where they are called, since only there are the parameters' types known.
pub fn named_effects(entries: &[Entry], extensions: &Extensions, report: &Report) -> Vec<NamedEffect> {
    let texts =
        |nodes: &[Node]| nodes.iter().filter_map(|node| report.text(node)).map(String::from).collect::<Vec<_>>();
    let effect = |entry: &Entry| {
        let fields = Fields::new(&entry.node, &EFFECT, report);
        fields
            .list("with")
            .iter()
            .for_each(|name| name.text().into_iter().for_each(|text| report.check_name(text, name.span, true)));
        fields.require("then", entry.key_span);
        let code = native(fields, entry, &extensions.primitives, report);
        let stand_in = || (fields.truth("native") == Some(true)).then(|| Arc::new(Unregistered) as Arc<dyn Primitive>);
        let native = code.or_else(stand_in).map(|code| (code, texts(fields.list("inputs"))));
        NamedEffect {
            name: entry.key.clone(),
            parameters: texts(fields.list("with")),
            then: texts(fields.list("then")),
            native,
        }
    };
    entries.iter().map(effect).collect()
}

pub fn named_beliefs(entries: &[Entry], rules: &Rulebook, report: &Report) -> Vec<NamedBelief> {
    let belief = |entry: &Entry| {
        let fields = Fields::new(&entry.node, &BELIEF, report);
        if lookup::position(&entry.key, &rules.goods).is_some() || lookup::prop_of_any_type(&entry.key, rules).is_some()
        {
            report.error(
                entry.key_span,
                format!("`{}` is a good or a prop, so it cannot be a belief too", entry.key),
                None,
            );
        }
        let mut kinds = report.families(fields.require("about", entry.key_span).map_or(&[], Node::items), rules);
        kinds.dedup();
        let means = fields.require("means", entry.key_span).and_then(|means| report.text(means));
        NamedBelief { name: entry.key.clone(), kinds, means: means.unwrap_or("false").into() }
    };
    entries.iter().map(belief).collect()
}

impl RuleCompiler<'_> {
    /// A belief is spelt out wherever it is used. This finds its mistakes at their own place.
    pub fn check_belief(&mut self, table: &Entry, belief: &NamedBelief, actor: &Participant) {
        let cast = [actor.clone(), participant("self", Slot::FOCUS, belief.kinds.clone())];
        if let Some(means) = table.node.get("means") {
            self.run(means, 0, &cast, Slot::ACTOR, |compiler, text| compiler.anything(text));
        }
    }

    pub fn inputs(&mut self, fields: Fields, cast: &[Participant]) -> Vec<Expr> {
        let compile = |node| self.run(node, 0, cast, Slot::ACTOR, |compiler, text| compiler.input(text));
        fields.list("inputs").iter().filter_map(compile).collect()
    }

    pub fn motive(&mut self, entry: &Entry, actor: &Participant, extensions: &Extensions) -> Motive {
        let fields = Fields::new(&entry.node, &MOTIVATION, self.report);
        let cast = [actor.clone(), participant("target", Slot::FOCUS, Vec::new())];
        let variable = |(name, slot): (&str, u8)| Alias {
            name: name.into(),
            expr: Expr::Variable(Slot(slot)),
            value_type: ValueType::Number,
            kinds: Vec::new(),
        };
        self.aliases = MOTIVE_VARIABLES.into_iter().zip(2..).map(variable).collect();
        let formula = match native(fields, entry, &extensions.motivations, self.report) {
            Some(code) => Formula::Native { code, inputs: self.inputs(fields, &cast) },
            None if fields.get("native").is_some() && fields.get("factor").is_none() => {
                Formula::Written(Expr::Constant(1.0))
            }
            None => Formula::Written(
                self.number(fields.require("factor", entry.key_span), &cast).unwrap_or(Expr::Constant(1.0)),
            ),
        };
        self.aliases.clear();
        Motive { name: entry.key.clone(), formula, max: fields.number("max").unwrap_or(DEFAULT_FACTOR_MAX) }
    }

    pub fn sensor(&mut self, entry: &Entry, actor: &Participant, extensions: &Extensions) -> SensorRule {
        let (rules, report) = (self.rules, self.report);
        let fields = Fields::new(&entry.node, &SENSOR, report);
        let hears = fields.choice("sense") == Some("hearing");
        for key in ["shape", "angle", "occluded", "active"]
            .into_iter()
            .filter_map(|key| entry.node.entry(key))
            .filter(|_| hears)
        {
            report.error(
                key.key_span,
                format!("hearing has no `{}`: sound follows the route, all round", key.key),
                None,
            );
        }
        let kinds = fields.get("detects").map(|names| report.families(names.items(), rules));
        let cast = [actor.clone(), participant("target", Slot::FOCUS, kinds.clone().unwrap_or_default())];
        let cone = Shape::Cone(libm::cos(fields.number("angle").unwrap_or(120.0).to_radians() / 2.0));
        let shape = match fields.choice("shape") {
            Some("square") => Shape::Square,
            Some("diamond") => Shape::Diamond,
            Some("cone") => cone,
            _ => Shape::Circle,
        };
        if let Some(angle) = fields.get("angle").filter(|_| shape != cone && !hears) {
            report.error(angle.span, "only a cone has an `angle`", Some("add `shape = \"cone\"`".into()));
        }
        SensorRule {
            hears,
            radius: fields.whole("radius").map(|radius| radius as u32),
            shape,
            occluded: fields.truth("occluded").unwrap_or(true),
            active: fields.truth("active").unwrap_or(false),
            when: self.condition(fields.get("when"), &cast, Slot::ACTOR),
            native: native(fields, entry, &extensions.sensors, report).map(|code| (code, self.inputs(fields, &cast))),
            kinds,
        }
    }
}
