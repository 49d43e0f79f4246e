//! The `memory` table and the notable events.

use loci_rules::expr::{PARTICIPANTS_MAX, Slot};
use loci_rules::rumours::{DOER, Notable, Retention, SOURCE, TalePart};
use loci_rules::spelling::suggest;
use loci_rules::syntax::Participant;
use loci_rules::{Duration, Rulebook, TextId};

use super::{RuleCompiler, participant};
use crate::format::memory::{NOTABLE, OPINION, REACTION};
use crate::parse::{Entry, Fields, Report};
use crate::texts::TextTable;

const LASTS: Duration = Duration(30 * Duration::DAY.0);
const FRESH: Duration = Duration(7 * Duration::DAY.0);
/// The doer among them. The knower and its source take the other two slots.
const PARTS_MAX: usize = PARTICIPANTS_MAX - 2;

fn some_time(text: &str) -> Result<Duration, String> {
    Duration::parse(text)
        .and_then(|span| if span > Duration::ZERO { Ok(span) } else { Err("this must be longer than 0".into()) })
}

pub fn retention(fields: Fields) -> Retention {
    let usual = Retention::default();
    Retention {
        span: fields.parsed("span", some_time),
        tales: fields.whole("facts").map_or(usual.tales, |facts| facts as usize),
        hearsay: fields.number("hearsay").unwrap_or(usual.hearsay),
    }
}

/// All but its rules, so that any rule can ask about it.
pub fn outline(entry: &Entry, rules: &Rulebook, texts: &mut TextTable, report: &Report) -> Notable {
    let fields = Fields::new(&entry.node, &NOTABLE, report);
    let mut part =
        |name: &str, kind| TalePart { name: name.into(), text: TextId(texts.intern(name)), kind, opinion: 0.0 };
    let mut parts = vec![part(DOER, None)];
    for named in fields.table("with") {
        report.check_name(&named.key, named.key_span, true);
        let kind = if named.node.text() == Some("any") { None } else { report.kind(&named.node, rules) };
        match named.key.as_str() {
            DOER => parts[0].kind = kind,
            "source" => report.error(
                named.key_span,
                "`source` is whoever told of the event",
                Some("choose another name".into()),
            ),
            _ if parts.len() == PARTS_MAX => report.error(
                named.key_span,
                format!("an event is about at most {} besides its doer", PARTS_MAX - 1),
                None,
            ),
            name => parts.push(part(name, kind)),
        }
    }
    for opinion in fields.table("opinion") {
        let found = report.find(&opinion.key, opinion.key_span, "part", parts.iter().map(|part| part.name.as_str()));
        found
            .zip(report.number(&opinion.node, OPINION))
            .into_iter()
            .for_each(|(nth, weight)| parts[nth].opinion = weight);
    }
    let says = fields.parsed("says", |text| {
        let named = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        match named.into_iter().find(|name| parts.iter().all(|part| part.name != *name)) {
            Some(name) => {
                let help = suggest(name, parts.iter().map(|part| &part.name)).unwrap_or_default();
                Err(format!("this event has no part `{name}`; {help}"))
            }
            None => Ok(text.to_owned()),
        }
    });
    Notable {
        name: entry.key.clone(),
        text: TextId(texts.intern(&entry.key)),
        lasts: fields.parsed("lasts", some_time).unwrap_or(LASTS),
        fresh: fields.parsed("fresh", Duration::parse).unwrap_or(FRESH),
        host: fields.host(),
        parts,
        says,
        ..Notable::default()
    }
}

impl RuleCompiler<'_> {
    pub fn notable(&mut self, entry: &Entry, outline: &Notable, actor: &Participant) -> Notable {
        let mut cast = vec![actor.clone(), participant("source", SOURCE, actor.kinds.clone())];
        cast.extend((SOURCE.0 + 1..).zip(&outline.parts).map(|(slot, part)| {
            participant(
                &part.name,
                Slot(slot),
                part.kind.map_or(Vec::new(), |kind| self.rules.kind(kind).family.clone()),
            )
        }));
        let mut reactions = Vec::new();
        for reaction in entry.node.under("reaction") {
            let fields = Fields::new(&reaction.node, &REACTION, self.report);
            reactions.push((
                self.condition(fields.get("when"), &cast, Slot::ACTOR),
                self.effects(fields.list("then"), &cast, Slot::ACTOR),
            ));
        }
        Notable { when: self.condition(entry.node.get("when"), &cast, Slot::ACTOR), reactions, ..outline.clone() }
    }
}
