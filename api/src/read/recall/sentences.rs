//! Memories in plain sentences. A game that wants its own words has the same as data.

use std::fmt;

use loci_engine::query::recall::Routine;
use loci_engine::query::recall::Spell;
use loci_lod::Blueprint;
use loci_rules::rumours::{Rumour, Tale};
use loci_rules::{Duration, Geography, ThingId, Time};

use super::Recollection;

const NAMES_LISTED_MAX: usize = 24;

#[derive(Clone, Copy)]
pub struct Speaker<'a> {
    pub world: &'a Blueprint,
    pub actor: ThingId,
    pub now: Time,
}

/// Without the instance that it shares with `home`: in `village-1`, nobody says `village-1/anna`.
pub fn short_name(world: &Blueprint, thing: ThingId, home: ThingId) -> String {
    let (name, home) = (world.atlas.name(thing), world.atlas.name(home));
    match name.split_once('/') {
        Some((instance, own)) if home.split('/').next() == Some(instance) => own.into(),
        _ => name,
    }
}

/// `me` is called that.
pub fn retell(world: &Blueprint, tale: &Tale, home: ThingId, me: ThingId) -> String {
    tell(world, tale, |thing, starts| match thing == me {
        true => if starts { "I" } else { "me" }.into(),
        false => short_name(world, thing, home),
    })
}

/// `name` is also told whether the name starts the sentence.
pub fn tell(world: &Blueprint, tale: &Tale, name: impl Fn(ThingId, bool) -> String) -> String {
    let notable = world.rules.notable(tale.notable);
    let name = |thing: ThingId, starts| thing.some().map_or("somebody".into(), |thing| name(thing, starts));
    let parts = || notable.parts.iter().zip(&tale.parts).map(|(part, &(thing, _))| (part.name.as_str(), thing));
    let Some(says) = &notable.says else {
        let named: Vec<_> = parts()
            .filter(|(_, thing)| !thing.is_none())
            .map(|(part, it)| format!("{part} {}", name(it, false)))
            .collect();
        return format!("there was {} ({})", notable.name.replace('_', " "), named.join(", ")).replace(" ()", "");
    };
    let mut pieces = says.split('{');
    let mut told = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filled =
            piece.split_once('}').and_then(|(key, rest)| Some((parts().find(|(part, _)| *part == key)?.1, rest)));
        told += &filled.map_or_else(|| format!("{{{piece}"), |(thing, rest)| name(thing, told.is_empty()) + rest);
    }
    told
}

fn time_of_day(clock: Duration) -> String {
    let minutes = clock.0 / Duration::MINUTE.0;
    format!("{:02}:{:02}", minutes / 60 % 24, minutes % 60)
}

impl Speaker<'_> {
    fn name(self, thing: ThingId) -> String {
        short_name(self.world, thing, self.actor)
    }

    fn hour(self, time: Time) -> String {
        time_of_day(self.world.rules.clock(time))
    }

    fn day(self, time: Time) -> String {
        let [day, today] = [time, self.now].map(|time| self.world.rules.clock(time).0 / Duration::DAY.0);
        match today - day {
            0 => "today".into(),
            1 => "yesterday".into(),
            _ => format!("on day {}", day + 1),
        }
    }

    /// For the start of a sentence.
    fn on_day(self, time: Time) -> String {
        let day = self.day(time);
        day[..1].to_uppercase() + &day[1..]
    }

    fn list(self, things: impl Iterator<Item = ThingId>) -> String {
        let mut things: Vec<ThingId> = things.collect();
        things.dedup();
        let mut names: Vec<String> = things.iter().take(NAMES_LISTED_MAX).map(|&thing| self.name(thing)).collect();
        names.extend((things.len() > NAMES_LISTED_MAX).then(|| format!("{} more", things.len() - NAMES_LISTED_MAX)));
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }

    pub fn spent(self, spell: &Spell, company: impl Iterator<Item = ThingId>) -> String {
        let purpose = spell.activity.map(|id| format!(" to {}", self.world.rules.activity(id).name.replace('_', " ")));
        let company = Some(self.list(company)).filter(|names| !names.is_empty()).map(|names| format!(", with {names}"));
        let rest = [self.name(spell.area), purpose.unwrap_or_default(), company.unwrap_or_default()].concat();
        let (day, from) = (self.on_day(spell.from), self.hour(spell.from));
        match spell.to == self.now {
            true => format!("Since {from} {} I have been in {rest}.", self.day(spell.from)),
            false => format!("{day} from {from} to {} I was in {rest}.", self.hour(spell.to)),
        }
    }

    pub fn learned(self, rumour @ Rumour { tale, heard, .. }: &Rumour, chain: &[ThingId]) -> String {
        let (told, scene) = (retell(self.world, tale, self.actor, self.actor), self.world.atlas.area_at(tale.at));
        let opening = format!("{} at {}, in {},", self.on_day(*heard), self.hour(*heard), self.name(rumour.area()));
        match (rumour.hops(), chain.first()) {
            (0, _) if tale.parts[0].0 == self.actor => format!("{opening} {told}."),
            (0, _) => format!("{opening} I saw that {told}."),
            (_, teller) => {
                let teller = teller.map_or("somebody".into(), |&teller| self.name(teller));
                let earlier = chain.get(1).map(|&before| format!(" {teller} had it from {}.", self.name(before)));
                format!(
                    "{opening} {teller} told me that {told}, {} in {}.{}",
                    self.day(tale.time),
                    self.name(scene),
                    earlier.unwrap_or_default()
                )
            }
        }
    }

    pub fn routine(self, routine: &Routine, hours: f64) -> String {
        let length = if hours < 1.0 { format!("{:.0} minutes", hours * 60.0) } else { format!("{hours:.1} hours") };
        let (what, around) =
            (self.world.rules.activity(routine.activity()).name.replace('_', " "), time_of_day(routine.around()));
        format!("I usually {what} in {}, for {length} a day, around {around}.", self.name(routine.area()))
    }

    pub fn view(self, of: ThingId, opinion: f64) -> String {
        format!("I think {} of {} ({opinion:+.0}).", if opinion > 0.0 { "well" } else { "ill" }, self.name(of))
    }

    pub fn last_seen(self, thing: ThingId, holder: Option<ThingId>, at: Time) -> String {
        let name = self.name(thing);
        let Some(holder) = holder else { return format!("I do not know where {name} is.") };
        let place = match self.world.atlas.is_actor(holder) {
            _ if holder == self.actor => return format!("I have {name} with me."),
            true => format!("with {}", self.name(holder)),
            false => format!("in {}", self.name(holder)),
        };
        match at {
            _ if at == self.now => format!("I can see {name} {place}."),
            Time(0) => format!("As far as I know, {name} is {place}."),
            _ => format!("I last knew {name} to be {place}, {} at {}.", self.day(at), self.hour(at)),
        }
    }
}

impl fmt::Display for Recollection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let episodes: Vec<&str> = self.episodes.iter().map(|episode| episode.text.as_str()).collect();
        let paragraphs = [
            self.last_seen.iter().map(|seen| seen.text.as_str()).collect(),
            if episodes.is_empty() && self.last_seen.is_none() {
                vec!["I remember nothing of that."]
            } else {
                episodes
            },
            self.views.iter().map(String::as_str).collect(),
            self.routines.iter().map(|routine| routine.text.as_str()).collect(),
        ];
        let paragraphs: Vec<String> =
            paragraphs.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
        writeln!(out, "{}", paragraphs.join("\n\n"))
    }
}
