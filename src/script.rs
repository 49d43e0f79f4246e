//! Scripts: commands at set times, one a line.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loci_rules::Time;
use loci_rules::spelling::suggest;
use loci_worlds::Problem;

use crate::{Error, Simulation};

/// Reads a duration as worlds and scripts write it: `250ms`, `30s`, `1h30m`, `7d`.
pub fn parse_duration(text: &str) -> Result<Duration, Error> {
    loci_rules::Duration::parse(text).map(|span| Duration::from_millis(span.0 as u64)).map_err(Error::Command)
}

/// Writes a duration as [`parse_duration`] reads it, to the millisecond.
pub fn format_duration(span: Duration) -> String {
    loci_rules::Duration(i64::try_from(span.as_millis()).unwrap_or(i64::MAX)).to_string()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Do,
    Observe { tile: Option<[u32; 2]>, radius: u32 },
    Leave,
    Pin,
    Unpin,
    Load,
}

const VERBS: [(&str, Verb); 6] = [
    ("do", Verb::Do),
    ("observe", Verb::Observe { tile: None, radius: 0 }),
    ("pin", Verb::Pin),
    ("unpin", Verb::Unpin),
    ("leave", Verb::Leave),
    ("load", Verb::Load),
];

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub time: Time,
    pub verb: Verb,
    /// Bytes of the script's text.
    pub argument: Range<usize>,
}

/// Timed commands, for [`Simulation::play`].
///
/// ```text
/// 0s     do study_door.locked = false    # any effect
/// 12m    observe plot
/// 12m30s leave plot
/// 15m    observe street at 4,7 within 20 # and all within 20 tiles of there
/// 20m    pin chapel
/// 2d     load fishing                    # a built-in pack, or a file beside the script
/// ```
#[derive(Clone, Debug, Default)]
pub struct Script {
    name: String,
    /// Where the packs that it names are looked for.
    folder: PathBuf,
    text: String,
    /// In order of time, and then as written.
    lines: Vec<Line>,
}

impl Script {
    /// Reads a script's text. All its mistakes are reported together.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::named("script".into(), text)
    }

    /// Reads a script's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let unreadable =
            |cause| Error::mistakes([Problem::in_file(&name, format!("cannot read this script: {cause}"), None)]);
        let text = loci_worlds::read_text(path.as_ref()).map_err(unreadable)?;
        Ok(Self { folder: path.as_ref().parent().unwrap_or(Path::new("")).into(), ..Self::named(name, &text)? })
    }

    fn named(name: String, text: &str) -> Result<Self, Error> {
        let mut script = Self {
            name,
            folder: PathBuf::new(),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
            lines: Vec::new(),
        };
        let written = script.text.lines().map(|line| without_comment(line).trim()).filter(|line| !line.is_empty());
        let (lines, problems): (Vec<_>, Vec<_>) = written.map(|line| script.read_line(line)).partition(Result::is_ok);
        if !problems.is_empty() {
            return Err(Error::mistakes(problems.into_iter().filter_map(Result::err).map(|problem| *problem)));
        }
        script.lines = lines.into_iter().flatten().collect();
        script.lines.sort_by_key(|line| line.time);
        Ok(script)
    }

    /// `line` is a slice of the script's text.
    fn read_line(&self, line: &str) -> Result<Line, Box<Problem>> {
        let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
        let span = |part: &str| offset(part)..offset(part) + part.len();
        let fault = |part: &str, message: String, help| Box::new(self.problem(span(part), message, help));
        // A time may have spaces in it, as in `90 min`, so the verb is what ends it.
        let verb_of = |word| VERBS.iter().find(|(name, _)| *name == word).map(|&(_, verb)| (word, verb));
        let Some((word, verb)) = line.split_whitespace().find_map(verb_of) else {
            let word = line.split_whitespace().nth(1).unwrap_or(line);
            return Err(fault(
                word,
                "expected a time, a command and what it is about".into(),
                suggest(word, VERBS.map(|verb| verb.0)),
            ));
        };
        let (time, argument) = line.split_at(offset(word) - offset(line));
        let (time, argument) = (time.trim(), argument[word.len()..].trim());
        let help = || Some("a line starts with the time since the world's start, such as `1h30m`".into());
        let time = loci_rules::Duration::parse(time).map_err(|message| fault(time, message, help()))?;
        if argument.is_empty() {
            return Err(fault(
                word,
                format!(
                    "`{word}` needs {}",
                    match verb {
                        Verb::Do => "an effect",
                        Verb::Load => "a pack",
                        _ => "an area",
                    }
                ),
                None,
            ));
        }
        let (argument, verb) = match (verb, argument.split_once(char::is_whitespace)) {
            (Verb::Observe { .. }, Some((area, reach))) => {
                let help = Some("write it as `observe AREA within 20`, or `observe AREA at 4,7 within 20`".into());
                (
                    area,
                    observer(reach).ok_or_else(|| {
                        fault(reach.trim(), "expected where the observer stands, or how far it sees".into(), help)
                    })?,
                )
            }
            _ => (argument, verb),
        };
        Ok(Line { time: Time(time.0), verb, argument: span(argument) })
    }

    /// Checks every name and effect against a simulation's world, so that a mistake shows before the run and not in it.
    pub fn check(&self, simulation: &Simulation) -> Result<(), Error> {
        let (mut problems, mut stand_in) = (Vec::new(), None);
        for line in &self.lines {
            let (present, argument): (&Simulation, _) = (stand_in.as_ref().unwrap_or(simulation), self.argument(line));
            // The lines that follow a pack or a change of kind are checked against a world that has had it.
            match line.verb {
                Verb::Load if line.time < simulation.engine().now() => {}
                Verb::Load => {
                    let world = present.world().with_pack(self.pack(line))?;
                    let changed = stand_in.get_or_insert_with(|| simulation.clone()).change_world(&world);
                    problems.extend(changed.err().map(|error| self.refusal(line, &error)));
                }
                _ => problems.extend(self.check_line(line, present)),
            }
            if line.verb == Verb::Do && argument.starts_with("become ") {
                _ = stand_in.get_or_insert_with(|| simulation.clone()).apply(argument);
            }
        }
        problems.sort_by_key(|problem| problem.line);
        if problems.is_empty() { Ok(()) } else { Err(Error::mistakes(problems)) }
    }

    fn check_line(&self, line: &Line, simulation: &Simulation) -> Option<Problem> {
        let (argument, start) = (self.argument(line), line.argument.start);
        match line.verb {
            Verb::Do => {
                let error = simulation.engine().compile(argument).err()?;
                Some(self.problem(start + error.span.start..start + error.span.end, error.message, error.help))
            }
            Verb::Observe { tile, .. } => Some(self.refusal(line, &simulation.viewpoint(argument, tile).err()?)),
            Verb::Leave | Verb::Pin | Verb::Unpin => Some(self.refusal(line, &simulation.area(argument).err()?)),
            Verb::Load => None,
        }
    }

    pub(crate) fn lines_in(&self, span: Range<Time>) -> &[Line] {
        let position = |time| self.lines.partition_point(|line| line.time < time);
        &self.lines[position(span.start)..position(span.end)]
    }

    pub(crate) fn argument(&self, line: &Line) -> &str {
        &self.text[line.argument.clone()]
    }

    /// A file beside the script, or if there is none, the name as it stands.
    pub(crate) fn pack(&self, line: &Line) -> PathBuf {
        Some(self.folder.join(self.argument(line)))
            .filter(|path| path.is_file())
            .unwrap_or_else(|| self.argument(line).into())
    }

    pub(crate) fn refusal(&self, line: &Line, error: &Error) -> Problem {
        self.problem(line.argument.clone(), error.to_string(), None)
    }

    fn problem(&self, span: Range<usize>, message: String, help: Option<String>) -> Problem {
        Problem::at(&self.name, &self.text, span, message, help)
    }
}

/// `within N`, with or without `at X,Y` before it.
fn observer(reach: &str) -> Option<Verb> {
    let words: Vec<&str> = reach
        .split(|c: char| c.is_whitespace() || matches!(c, ',' | '[' | ']'))
        .filter(|word| !word.is_empty())
        .collect();
    let (tile, radius) = match words[..] {
        ["within", radius] => (None, radius),
        ["at", x, y, "within", radius] => (Some([x.parse().ok()?, y.parse().ok()?]), radius),
        _ => return None,
    };
    Some(Verb::Observe { tile, radius: radius.parse().ok()? })
}

/// A `#` inside quotes is part of a text.
fn without_comment(line: &str) -> &str {
    let mut quote = None;
    let starts_comment = |c: char| {
        match quote {
            None if matches!(c, '\'' | '"') => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        c == '#' && quote.is_none()
    };
    line.split(starts_comment).next().unwrap_or(line)
}
