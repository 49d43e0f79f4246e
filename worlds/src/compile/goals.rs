//! Goals, compiled into the rulebook. A goal's `help` has been spelt out by then, in `source::helping`.

use loci_rules::expr::Slot;
use loci_rules::syntax::Participant;
use loci_rules::{Expr, Goal, GoalId, Step, Window};

use super::RuleCompiler;
use crate::format::rules::GOAL;
use crate::parse::{Entry, Fields};

impl RuleCompiler<'_> {
    pub fn goal(&mut self, entry: &Entry, actor: &Participant) -> Goal {
        let (fields, cast) = (Fields::new(&entry.node, &GOAL, self.report), std::slice::from_ref(actor));
        let want = self.condition(fields.get("want"), cast, Slot::ACTOR).map(Step::Achieve);
        let deed = fields
            .get("do")
            .and_then(|node| self.run(node, 0, cast, Slot::ACTOR, |compiler, text| compiler.deed(text)));
        if let Some((_, deed)) = fields.get("want").zip(fields.get("do")) {
            self.report.error(deed.span, "a goal has `want` or `do`, not both", None);
        }
        let (rules, report) = (self.rules, self.report);
        let conflicts = report.rules(fields.list("conflicts"), "goal", &rules.goals);
        Goal {
            own_step: want.or(deed),
            when: self.condition(fields.get("when"), cast, Slot::ACTOR),
            during: fields.parsed("during", Window::parse),
            priority: self.number(fields.get("priority"), cast).unwrap_or(Expr::Constant(1.0)),
            trigger: self.condition(fields.get("trigger"), cast, Slot::ACTOR),
            conflicts: conflicts.map(GoalId::at).collect(),
            host: fields.host(),
            ..Goal::named(entry.key.clone())
        }
    }
}
