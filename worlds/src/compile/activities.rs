//! Activities, compiled into the rulebook.

use loci_rules::expr::Slot;
use loci_rules::syntax::Participant;
use loci_rules::{
    Activity, ActivityId, Candidates, Casting, Dice, Duration, Expr, FELLOWS, Goal, RoleId, Selector, Step, Test,
    ThingId,
};

use super::{RuleCompiler, participant};
use crate::format::rules::{ACTIVITY, CAST_SIZE};
use crate::parse::{Entry, Fields, Node, Value};

const STEPS_MAX: usize = 10_000;
const DEFAULT_PATIENCE: Duration = Duration(10 * Duration::MINUTE.0);
const DEFAULT_LINGER: Duration = Duration(30 * Duration::SECOND.0);

/// Why a step cannot stand where it does.
fn misuse(step: &Step, is_clean_up: bool, has_cast: bool) -> Option<&'static str> {
    match step {
        Step::Goal(_) | Step::Choose(_) | Step::Take { .. } | Step::Meet if is_clean_up => {
            Some("a clean-up cannot wait for a goal or for others, or join a role; it can `post` a goal")
        }
        Step::Unless { test: Test::Ended(_), .. } if !is_clean_up => {
            Some("only `finally` can ask how the activity ended")
        }
        Step::Meet if !has_cast => Some("only an activity with a `cast` can `meet`"),
        _ => None,
    }
}

impl RuleCompiler<'_> {
    pub fn activity(&mut self, id: ActivityId, entry: &Entry, actor: &Participant, goals: &mut [Goal]) -> Activity {
        let report = self.report;
        let fields = Fields::new(&entry.node, &ACTIVITY, report);
        let served = fields.require("serves", entry.key_span).map_or(&[][..], Node::items);
        report.rules(served, "goal", &self.rules.goals).for_each(|goal| goals[goal].served_by.push(id));
        let mut cast = vec![actor.clone()];
        let at = self.selectors(entry.node.entry("at").map(|at| ("site", at)), &mut cast).pop();
        let (casting, role) = (self.casting(fields, &cast[1..]), self.passed_role(fields, cast.get(1)));
        let mut participants = Vec::new();
        for (name, slot) in FELLOWS.into_iter().zip((2..).map(Slot)).filter(|_| casting.is_some()) {
            cast.push(participant(name, slot, actor.kinds.clone()));
            let nobody = Candidates::Exactly(Expr::Constant(ThingId::NONE.to_value()));
            participants.push(Selector { name: name.into(), slot, candidates: nobody, filter: None });
        }
        let (fellows, each) = (participants.len(), self.named(fields.table("each")));
        participants.extend(
            self.selectors(self.named(fields.table("with")).into_iter().chain(each.iter().copied()), &mut cast),
        );
        if let Some(repeat) =
            fields.get("repeat").filter(|repeat| !each.is_empty() && repeat.value == Value::Truth(true))
        {
            report.error(repeat.span, "an activity has `each` or `repeat`, not both", None);
        }
        if fields.get("role").is_none() {
            let written = fields.require("steps", entry.key_span);
            written.filter(|steps| steps.items().is_empty()).into_iter().for_each(|steps| {
                report.error(steps.span, format!("an activity has from 1 to {STEPS_MAX} steps"), None)
            });
        }
        let mut steps = Vec::from_iter(casting.is_some().then_some(Step::Gather));
        let mut lines = [Vec::new(), Vec::new()];
        steps.extend(self.steps(fields, "steps", &cast, &mut lines[0]));
        steps.extend(role.map(|role| Step::Take { role, site: Expr::Participant(Slot::FOCUS), passes: true }));
        self.advise(fields, &mut steps, &cast);
        // An offer is judged before any fellows have come.
        let mut on_offer = cast.clone();
        on_offer.retain(|member| fellows == 0 || !FELLOWS.contains(&member.name.as_str()));
        let shape =
            ["steps", "finally", "role", "cast", "at", "with", "each"].map(|key| fields.get(key).map(Node::to_json));
        let is_at_a_kind = matches!(at, Some(Selector { candidates: Candidates::OfKind(_), .. }));
        if let Some(range) = fields.get("range").filter(|_| !is_at_a_kind) {
            let help = "a site that an expression names is gone to however far it is";
            report.error(range.span, "`range` needs an `at` that names a kind", Some(help.into()));
        }
        Activity {
            is_offered_by_site: false,
            range: fields.parsed("range", Duration::parse),
            name: entry.key.clone(),
            at,
            each: each.len().min(participants.len() - fellows),
            participants,
            when: self.condition(fields.get("when"), &on_offer, Slot::ACTOR),
            suitability: self.number(fields.get("suitability"), &on_offer),
            repeat: fields.truth("repeat").unwrap_or(false),
            steps,
            finally: self.steps(fields, "finally", &cast, &mut lines[1]),
            lines,
            maintain: self.condition(fields.get("maintain"), &cast, Slot::ACTOR),
            watchful: false,
            follows: false,
            casting,
            role,
            fingerprint: Dice::named(&serde_json::json!(shape).to_string()).0,
            host: fields.host(),
        }
    }

    /// `lines` gets how many steps each written line has come to.
    fn steps(&mut self, fields: Fields, key: &str, cast: &[Participant], lines: &mut Vec<u16>) -> Vec<Step> {
        let mut all = Vec::new();
        for node in fields.list(key) {
            let steps = self.run(node, 0, cast, Slot::ACTOR, |compiler, text| compiler.steps(text)).unwrap_or_default();
            if let Some(fault) =
                steps.iter().find_map(|step| misuse(step, key == "finally", fields.get("cast").is_some()))
            {
                self.report.error(node.span, fault, None);
            }
            lines.push(steps.len() as u16);
            all.extend(steps);
        }
        if let Some(node) = fields.get(key).filter(|_| all.len() > STEPS_MAX) {
            self.report.error(node.span, format!("an activity has from 1 to {STEPS_MAX} steps"), None);
        }
        all
    }

    fn advise(&mut self, fields: Fields, steps: &mut [Step], cast: &[Participant]) {
        let rules = self.rules;
        let mut options: Vec<_> = steps
            .iter_mut()
            .filter_map(|step| if let Step::Choose(options) = step { Some(options) } else { None })
            .flatten()
            .collect();
        for entry in fields.table("advice") {
            let names: Vec<&str> = options.iter().map(|(goal, _)| rules.goal(*goal).name.as_str()).collect();
            self.report.find(&entry.key, entry.key_span, "goal of a `choose` step,", names.into_iter());
            let advice = match entry.node.value {
                Value::Truth(truth) => Some(Expr::Constant(truth.into())),
                Value::Text(_) => self.run(&entry.node, 0, cast, Slot::ACTOR, |compiler, text| compiler.input(text)),
                _ => self.number(Some(&entry.node), cast),
            };
            options
                .iter_mut()
                .filter(|(goal, _)| rules.goal(*goal).name == entry.key)
                .for_each(|option| option.1.clone_from(&advice));
        }
    }

    fn passed_role(&self, fields: Fields, site: Option<&Participant>) -> Option<RoleId> {
        let (node, report) = (fields.get("role")?, self.report);
        let role = RoleId::at(report.rule(node, "role", &self.rules.roles)?);
        let specialist = &self.rules.specialist(self.rules.role(role).specialist).name;
        match site.map(|site| self.rules.misplaced(role, &site.kinds)) {
            None => report.error(node.span, "a role is taken at a site", Some(format!("add `at = \"{specialist}\"`"))),
            Some(Some((message, help))) => report.error(node.span, message, Some(help)),
            Some(None) => {}
        }
        Some(role)
    }

    /// `cast` is how many, or `[least, most]`.
    fn casting(&mut self, fields: Fields, site: &[Participant]) -> Option<Casting> {
        let Some(node) = fields.get("cast") else {
            let stray = ["gather", "linger"].iter().filter_map(|key| fields.node.entry(key));
            stray.for_each(|key| {
                self.report.error(key.key_span, format!("only an activity with a `cast` has `{}`", key.key), None)
            });
            return None;
        };
        let (least, most) = match node.items() {
            [only] => (only, only),
            [least, most] => (least, most),
            _ => return self.report.mismatch(node, "a number of actors, or [least, most]"),
        };
        if least.number().zip(most.number()).is_some_and(|(least, most)| least > most) {
            self.report.error(node.span, "this runs backwards; put the lower bound first", None);
        }
        let [least, most] = [least, most].map(|bound| match bound.number() {
            Some(_) => self.report.whole(bound, CAST_SIZE).map(|count| Expr::Constant(count as f64)),
            None => self.number(Some(bound), site),
        });
        Some(Casting {
            least: least.unwrap_or(Expr::Constant(1.0)),
            most: most.unwrap_or(Expr::Constant(1.0)),
            patience: fields.parsed("gather", Duration::parse).unwrap_or(DEFAULT_PATIENCE),
            linger: fields.parsed("linger", Duration::parse).unwrap_or(DEFAULT_LINGER),
        })
    }
}
