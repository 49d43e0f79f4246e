//! Specialists and their roles, compiled into the rulebook. What they add to kinds is in `kinds::mixins`.

use loci_rules::expr::Slot;
use loci_rules::extension::Extensions;
use loci_rules::syntax::{Alias, Participant};
use loci_rules::{Duration, Expr, GoalId, Role, RoleId, Rulebook, SpecialistId, SpecialistRule, ValueType, Window};

use super::extensions::native;
use super::{RuleCompiler, participant};
use crate::format::rules::{ROLE, SPECIALIST};
use crate::parse::{Entry, Fields, Node, Report};

/// Enters their names, and which specialist each role is of. `None` if that is wrong, since all about a role rests on it.
pub fn name_them(root: &Node, rules: &mut Rulebook, report: &Report) -> Option<()> {
    let blank = |table: &Entry| SpecialistRule { name: table.key.clone(), ..SpecialistRule::default() };
    rules.specialists = root.under("specialist").iter().map(blank).collect();
    for (id, table) in (0..).map(RoleId).zip(root.under("role")) {
        let fields = Fields::new(&table.node, &ROLE, report);
        fields.require("for", table.key_span);
        let of = fields.require("of", table.key_span).and_then(|of| report.rule(of, "specialist", &rules.specialists));
        of.into_iter().for_each(|specialist| rules.specialists[specialist].roles.push(id));
        rules.roles.extend(of.map(|of| Role {
            name: table.key.clone(),
            specialist: SpecialistId::at(of),
            ..Role::default()
        }));
    }
    (rules.roles.len() == root.under("role").len()).then_some(())
}

const PATIENCE: Duration = Duration(10 * Duration::MINUTE.0);

impl RuleCompiler<'_> {
    fn cast_at(&self, specialist: &SpecialistRule, roles: &[RoleId]) -> Vec<Participant> {
        let members = roles.iter().flat_map(|&role| self.rules.kind(self.rules.role(role).kind).family.clone());
        let site = participant("site", Slot::FOCUS, self.rules.kind(specialist.kind).family.clone());
        vec![participant("actor", Slot::ACTOR, members.collect()), site]
    }

    pub fn specialist(&mut self, id: SpecialistId, table: &Entry, extensions: &Extensions) -> SpecialistRule {
        let fields = Fields::new(&table.node, &SPECIALIST, self.report);
        let blank = self.rules.specialist(id).clone();
        let cast = self.cast_at(&blank, &blank.roles);
        if let Some(orders) = fields.get("orders").filter(|_| fields.truth("native") != Some(true)) {
            self.report.error(orders.span, "only code gives `orders`", Some("add `native = true`".into()));
        }
        let (expr, value_type) = (Expr::Variable(Slot(2)), ValueType::Number);
        self.aliases = vec![Alias { name: "amount".into(), expr, value_type, kinds: Vec::new() }];
        let order = |order: &Entry| (order.key.clone(), self.effects(order.node.items(), &cast, Slot::FOCUS));
        let orders = fields.table("orders").iter().map(order).collect();
        self.aliases.clear();
        SpecialistRule {
            during: fields.parsed("during", Window::parse),
            when: self.condition(fields.get("when"), &cast[1..], Slot::FOCUS),
            native: native(fields, table, &extensions.specialists, self.report).map(|code| (*code).clone()),
            inputs: self.inputs(fields, &cast),
            orders,
            host: fields.host(),
            ..blank
        }
    }

    pub fn role(&mut self, id: RoleId, table: &Entry) -> Role {
        let (rules, report, fields) = (self.rules, self.report, Fields::new(&table.node, &ROLE, self.report));
        let cast = self.cast_at(rules.specialist(rules.role(id).specialist), &[id]);
        let mut goals: Vec<GoalId> = report.rules(fields.list("goals"), "goal", &rules.goals).map(GoalId::at).collect();
        goals.sort_unstable();
        goals.dedup();
        for key in ["suitability", "priority"]
            .iter()
            .filter_map(|key| table.node.entry(key))
            .filter(|_| fields.get("recruit").is_none())
        {
            let help = "an activity that passes its actor to a role has its own `suitability`, and its goal's priority";
            report.error(key.key_span, format!("only a role with `recruit` has a `{}`", key.key), Some(help.into()));
        }
        let [when, recruit, leave_when] =
            ["when", "recruit", "leave_when"].map(|key| self.condition(fields.get(key), &cast, Slot::FOCUS));
        let [on_take, on_leave] = ["on_take", "on_leave"].map(|key| self.effects(fields.list(key), &cast, Slot::FOCUS));
        if let Some(effects) = fields.get("on_succession").filter(|_| fields.get("succession").is_none()) {
            report.error(effects.span, "nobody ever succeeds", Some("say who does, such as `succession = 1`".into()));
        }
        let fleeting = fields.truth("fleeting").unwrap_or(false);
        Role {
            travels: fields.truth("travels").unwrap_or(!fleeting),
            patience: fields.parsed("gather", Duration::parse).unwrap_or(PATIENCE),
            succession: self.number(fields.get("succession"), &cast[..1]),
            on_succession: self.effects(fields.list("on_succession"), &cast[..1], Slot::ACTOR),
            goals,
            when,
            recruit,
            leave_when,
            on_take,
            on_leave,
            suitability: self.number(fields.get("suitability"), &cast),
            priority: self.number(fields.get("priority"), &cast),
            places: self.number(fields.get("places"), &cast[1..]),
            slot: self.selectors(table.node.entry("slot").map(|slot| ("slot", slot)), &mut cast.clone()).pop(),
            line: self.selectors(table.node.entry("line").map(|line| ("spot", line)), &mut cast[1..].to_vec()).pop(),
            fleeting,
            host: fields.host(),
            ..rules.role(id).clone()
        }
    }
}
