//! Parses an activity's steps.

use super::Parser;
use crate::model::expr::Slot;
use crate::syntax::tokens::Token;
use crate::syntax::{Compiled, SyntaxError};
use crate::{DurationRange, Expr, Outcome, Reach, RoleId, Step, Test, ValueType};

const VERBS: [&str; 14] =
    ["do", "achieve", "goal", "choose", "post", "drop", "look", "go", "follow", "wait", "if", "meet", "join", "leave"];
const IFS_MAX: usize = 8;

impl Parser<'_, '_> {
    /// `depth` counts the `if`s that this is inside.
    pub fn steps(&mut self, depth: usize) -> Compiled<Vec<Step>> {
        if depth > IFS_MAX {
            return Err(SyntaxError::new(format!("`if` may nest at most {IFS_MAX} deep"), self.span()));
        }
        if !self.accept("if") {
            return Ok(vec![self.step()?]);
        }
        let test = self.test()?;
        self.require("then")?;
        let mut steps = self.steps(depth + 1)?;
        let otherwise = if self.accept("else") { self.steps(depth + 1)? } else { Vec::new() };
        steps.extend((!otherwise.is_empty()).then_some(Step::Skip(otherwise.len() as u16)));
        steps.insert(0, Step::Unless { test, skip: steps.len() as u16 });
        steps.extend(otherwise);
        Ok(steps)
    }

    fn test(&mut self) -> Compiled<Test> {
        let outcome = match (self.peek(0), self.peek(1)) {
            (Token::Word("done"), Token::Word("then")) => Outcome::Done,
            (Token::Word("failed"), Token::Word("then")) => Outcome::Failed,
            (Token::Word("interrupted"), Token::Word("then")) => Outcome::Interrupted,
            (Token::Word("chance"), Token::Symbol("(")) => return self.chance().map(Test::Chance),
            _ => return Ok(Test::Holds(self.condition()?)),
        };
        self.skip();
        Ok(Test::Ended(outcome))
    }

    fn step(&mut self) -> Compiled<Step> {
        let (verb, span) = self.word("a step")?;
        Ok(match verb {
            "do" => self.deed()?,
            "achieve" => Step::Achieve(self.condition()?),
            "goal" => Step::Goal(self.goal()?),
            "post" => Step::Post(self.goal()?),
            "drop" => Step::Drop(self.goal()?),
            "choose" => {
                let mut goals = vec![(self.goal()?, None)];
                while self.accept(",") || self.accept("or") {
                    let (span, goal) = (self.span(), self.goal()?);
                    if goals.contains(&(goal, None)) {
                        return Err(SyntaxError::new("this goal is among the choices already", span));
                    }
                    goals.push((goal, None));
                }
                Step::Choose(goals)
            }
            "look" => Step::Look,
            "go" => Step::Go { reach: self.nearness(), to: self.thing()? },
            "follow" => self.following()?,
            "wait" => self.waiting()?,
            "meet" => Step::Meet,
            "join" => self.joining()?,
            "leave" => Step::Leave(self.role()?),
            _ => return Err(SyntaxError::unknown("step", verb, span, VERBS)),
        })
    }

    /// `onto`, or `to`, which may be left out.
    fn nearness(&mut self) -> Reach {
        if self.accept("onto") {
            return Reach::ON;
        }
        self.accept("to");
        Reach::BESIDE
    }

    fn following(&mut self) -> Compiled<Step> {
        let (rules, reach, leader) = (self.rules, self.nearness(), self.typed(ValueType::Thing)?);
        let walks = leader.kinds.is_empty()
            || leader
                .kinds
                .iter()
                .any(|&kind| rules.kind(kind).persona.is_some() || !rules.kind(kind).performs.is_empty());
        let until = self.accept("until").then(|| self.condition()).transpose()?;
        Ok(Step::Follow { leader: leader.expr, reach, walks, until, limit: self.limit()? })
    }

    fn waiting(&mut self) -> Compiled<Step> {
        if self.accept("until") {
            return Ok(Step::WaitUntil { condition: self.condition()?, limit: self.limit()?, fails: true });
        }
        let limit = self.duration()?;
        if !self.accept("or") {
            return Ok(Step::Wait(limit));
        }
        self.require("until")?;
        Ok(Step::WaitUntil { condition: self.condition()?, limit, fails: false })
    }

    fn joining(&mut self) -> Compiled<Step> {
        let (span, role) = (self.span(), self.role()?);
        let own_site = self.compiler.participants.iter().find(|participant| participant.name == "site");
        let (site, kinds) = match (self.accept("at"), own_site) {
            (true, _) => self.typed(ValueType::Thing).map(|site| (site.expr, site.kinds))?,
            (false, Some(site)) => (Expr::Participant(Slot::FOCUS), site.kinds.clone()),
            (false, None) => return Err(self.expected("`at` and a site, since this activity has none")),
        };
        match self.rules.misplaced(role, &kinds) {
            Some((message, help)) => Err(SyntaxError { message, span, help: Some(help) }),
            None => Ok(Step::Take { role, site, passes: false }),
        }
    }

    fn role(&mut self) -> Compiled<RoleId> {
        Ok(RoleId::at(self.known("role", &self.rules.roles, |role| &role.name)?))
    }

    fn limit(&mut self) -> Compiled<DurationRange> {
        let help = Some("every wait has an end: add one such as `for 3h`".into());
        self.require("for").map_err(|error| SyntaxError { help, ..error })?;
        self.duration()
    }

    /// A duration or a range of them, up to the end of the step.
    fn duration(&mut self) -> Compiled<DurationRange> {
        let start = self.span().start;
        while !matches!(self.peek(0), Token::End | Token::Word("or" | "else")) {
            self.skip();
        }
        let written = self.text[start..self.span().start].trim_end();
        DurationRange::parse(written).map_err(|message| SyntaxError::new(message, start..start + written.len()))
    }
}
