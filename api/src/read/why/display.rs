//! An explanation in plain words.

use std::fmt;
use std::time::Duration;

use super::{Belief, Explanation, GoalStanding};
use crate::format_duration;

/// How much of the graph is spelt out for a person.
const GRAPH_LINES_MAX: usize = 40;

/// To the second.
pub fn rounded(span: Duration) -> String {
    format_duration(Duration::from_secs(span.as_secs_f64().round() as u64))
}

fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let profiles =
            if self.profiles.is_empty() { String::new() } else { format!(" ({})", self.profiles.join(", ")) };
        let road = self.bound_for.as_ref().map_or(String::new(), |area| format!(", on the road to {area}"));
        match &self.doing[..] {
            [] => writeln!(out, "{}{profiles} is doing nothing{road}.", self.actor)?,
            doing => writeln!(out, "{}{profiles} is pursuing {}{road}.", self.actor, doing.join(" > "))?,
        }
        if self.dormant {
            writeln!(out, "Its settlement is dormant, so it takes no turns. The rest is what it would think now.")?;
        }
        self.roles.iter().try_for_each(|role| writeln!(out, "It has the role {role}."))?;
        self.plots.iter().try_for_each(|instance| writeln!(out, "The plot {instance}."))?;
        if self.cleaning_up {
            writeln!(out, "That is over, and it is cleaning up.")?;
        }
        if !self.plan.is_empty() {
            writeln!(out, "Its plan: {}.", self.plan.join(", "))?;
        }
        writeln!(out, "\nGoals:")?;
        for GoalStanding { goal, priority, role, state, why } in &self.goals {
            let role = role.as_ref().map_or(String::new(), |role| format!(" (as {role})"));
            writeln!(
                out,
                "  {goal}{role}, priority {}: {state}{}",
                short(*priority),
                why.as_ref().map_or(String::new(), |why| format!("; {why}"))
            )?;
        }
        for (position, alternative) in self.alternatives.iter().enumerate() {
            let heading = if position == 0 { "\nAlternatives, best first:\n" } else { "" };
            let by = alternative.activity.as_ref().map_or(String::new(), |activity| format!(" by {activity}"));
            let steps = if alternative.steps.is_empty() { "stay here".into() } else { alternative.steps.join(", ") };
            writeln!(
                out,
                "{heading}  {}{by}{}: {steps}",
                alternative.goal,
                if alternative.chosen { " (in hand)" } else { "" }
            )?;
            let others =
                alternative.factors.iter().filter(|(name, factor)| *name != "priority" && short(**factor) != 1.0);
            let others: String = others.map(|(name, factor)| format!(" × {name} {}", short(*factor))).collect();
            writeln!(
                out,
                "    scores {} = priority {}{others}",
                short(alternative.score),
                short(alternative.factors["priority"])
            )?;
        }
        for (position, Belief { thing, about, value, source, age, confidence }) in self.beliefs.iter().enumerate() {
            let since = match *source {
                "remembered" => format!("seen {} ago, {:.0}% sure", rounded(*age), confidence * 100.0),
                "assumed" => format!("assumed for {}, {:.0}% sure", rounded(*age), confidence * 100.0),
                _ => "in view".into(),
            };
            let claim =
                if about == "place" { format!("{thing} is {value}") } else { format!("{thing}.{about} is {value}") };
            writeln!(out, "{}  {claim} ({since})", if position == 0 { "\nIt believes:\n" } else { "" })?;
        }
        self.write_graph(out)
    }
}

impl Explanation {
    /// Only what does not hold yet, and a shared node's children only once.
    fn write_graph(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roots = self.graph.partition_point(|node| node.root);
        let (mut todo, mut shown): (Vec<_>, _) = ((0..roots).rev().map(|root| (root, 1)).collect(), Vec::new());
        while let Some((id, depth)) = todo.pop() {
            let node = &self.graph[id];
            let open: Vec<_> = node.children.iter().filter(|&&child| self.graph[child].needs != "met").collect();
            let note = match (node.needs, open.len()) {
                (_, 1..) if shown.contains(&id) => " (as above)",
                ("any", 0) if node.children.is_empty() => " (no way)",
                _ if node.not_yet => " (not yet)",
                ("any", 2..) => ", by any of",
                ("all", 2..) => ", needing all of",
                _ => "",
            };
            writeln!(
                out,
                "{}{}{}{}{note}",
                if shown.is_empty() { "\nWhat each goal still needs:\n" } else { "" },
                "  ".repeat(depth),
                node.label,
                if node.in_hand && node.label.starts_with("activity ") { " (in hand)" } else { "" }
            )?;
            if shown.len() == GRAPH_LINES_MAX {
                return writeln!(out, "  and more, which the JSON has");
            }
            todo.extend(open.into_iter().rev().filter(|_| !shown.contains(&id)).map(|&child| (child, depth + 1)));
            shown.push(id);
        }
        Ok(())
    }
}
