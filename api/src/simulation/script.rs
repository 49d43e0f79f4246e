//! Scripts: commands at set times, one a line.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loci_engine::query::compile;
use loci_rules::Time;
use loci_rules::spelling::{composed, suggest};
use loci_worlds::{FINDINGS_MAX, Problem};

use crate::command::{Order, VERBS, without_comment};
use crate::time::since_start;
use crate::{Command, Error, Simulation, World};

#[derive(Clone, Debug)]
pub(crate) enum Verb {
    Submit(Command),
    Load,
    Patch,
    /// Only marks a time, such as the end of a journal.
    Wait,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub time: Time,
    pub verb: Verb,
    /// Bytes of the script's text.
    pub argument: Range<usize>,
    /// What a `load` or a `patch` leads to, if its files have been read beforehand.
    world: Option<World>,
}

/// Timed commands, for [`Simulation::play`].
///
/// ```text
/// 0s     do study_door.locked = false    # any effect
/// 12m    observe plot
/// 12m30s leave plot
/// 15m    observe street at 4,7 within 20 # and all within 20 tiles of there
/// 20m    spawn guard in gatehouse       # any other `Command`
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
    /// Reads a script's text. Its mistakes are reported together, up to 200.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_in("script", Path::new(""), text)
    }

    /// Reads a script's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let unreadable =
            |cause| Error::mistakes([Problem::in_file(&name, format!("cannot read this script: {cause}"), None)]);
        let text = loci_worlds::read_text(path.as_ref()).map_err(unreadable)?;
        Self::parse_in(&name, path.as_ref().parent().unwrap_or(Path::new("")), &text)
    }

    /// Reads the text of a script whose mistakes give this name, and whose packs and patches lie in this folder.
    pub fn parse_in(name: &str, folder: &Path, text: &str) -> Result<Self, Error> {
        let mut script = Self {
            name: name.into(),
            folder: folder.into(),
            text: composed(loci_worlds::without_bom(text)).replace("\r\n", "\n").replace('\r', "\n"),
            lines: Vec::new(),
        };
        let written = script.text.lines().map(|line| without_comment(line).trim()).filter(|line| !line.is_empty());
        let mut faults = 0;
        let read = written.map(|line| script.read_line(line)).take_while(|line| {
            faults += usize::from(line.is_err());
            faults <= FINDINGS_MAX
        });
        let (lines, problems): (Vec<_>, Vec<_>) = read.partition(Result::is_ok);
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
        let verbs = || VERBS.iter().map(|verb| verb.0).chain(["load", "patch", "wait"]);
        let Some(word) = line.split_whitespace().find(|&word| verbs().any(|verb| verb == word)) else {
            let word = line.split_whitespace().nth(1).unwrap_or(line);
            return Err(fault(word, "expected a time, a command and what it is about".into(), suggest(word, verbs())));
        };
        let (time, argument) = line.split_at(offset(word) - offset(line));
        let (time, argument) = (time.trim(), argument[word.len()..].trim());
        let help = || Some("a line starts with the time since the world's start, such as `1h30m`".into());
        let time = loci_rules::Duration::parse(time).map_err(|message| fault(time, message, help()))?;
        let blamed = if argument.is_empty() { word } else { argument };
        let verb = match (word, argument.is_empty()) {
            ("load", false) => Verb::Load,
            ("load", true) => return Err(fault(word, "`load` needs a pack".into(), None)),
            ("patch", false) => Verb::Patch,
            ("patch", true) => return Err(fault(word, "`patch` needs a world".into(), None)),
            ("wait", true) => Verb::Wait,
            ("wait", false) => {
                return Err(fault(argument, "`wait` only marks its time, and takes nothing".into(), None));
            }
            _ => Verb::Submit(Command(
                Order::read(word, argument).map_err(|(message, help)| fault(blamed, message, help))?,
            )),
        };
        Ok(Line { time: Time(time.0), verb, argument: span(argument), world: None })
    }

    /// Checks every name and effect against a simulation's world, so that a mistake shows before the run and not in it.
    pub fn check(&self, simulation: &Simulation) -> Result<(), Error> {
        let (mut problems, mut stand_in) = (Vec::new(), None);
        for line in &self.lines {
            if problems.len() >= FINDINGS_MAX {
                break;
            }
            let (present, argument): (&Simulation, _) = (stand_in.as_ref().unwrap_or(simulation), self.argument(line));
            // The lines that follow a pack, a spawn or a change of kind are checked against a world that has had it.
            match line.verb {
                Verb::Load | Verb::Patch if line.time < simulation.realm().now() => {}
                Verb::Load | Verb::Patch => {
                    let world = self.world_after(line, present.world())?;
                    let changed = stand_in.get_or_insert_with(|| simulation.clone()).change_world(&world);
                    problems.extend(changed.err().map(|error| self.refusal(line, &error)));
                }
                _ => problems.extend(self.check_line(line, present)),
            }
            if let Verb::Submit(command) = &line.verb
                && (argument.starts_with("become ")
                    || (matches!(command.0, Order::Spawn(..)) || argument.contains("spawn "))
                        && line.time >= simulation.realm().now())
            {
                _ = stand_in.get_or_insert_with(|| simulation.clone()).submit(command.clone());
            }
        }
        problems.sort_by_key(|problem| problem.line);
        if problems.is_empty() { Ok(()) } else { Err(Error::mistakes(problems)) }
    }

    /// The world that a `load` or a `patch` leads to.
    pub(crate) fn world_after(&self, line: &Line, world: &World) -> Result<World, Error> {
        match (&line.world, &line.verb) {
            (Some(preloaded), _) => Ok(preloaded.clone()),
            (None, Verb::Patch) => world.replaced_by(&self.pack(line)),
            _ => world.with_pack(self.pack(line)),
        }
    }

    fn check_line(&self, line: &Line, simulation: &Simulation) -> Option<Problem> {
        let (Verb::Submit(Command(order)), start) = (&line.verb, line.argument.start) else { return None };
        if let Order::Do(effect) = order {
            let error = compile::compile_effect(simulation.realm(), effect).err()?;
            return Some(self.problem(start + error.span.start..start + error.span.end, error.message, error.help));
        }
        if let Order::Set(setting) = order
            && let Ok((effect, _)) = setting.effect(simulation.names())
        {
            let error = compile::compile_effect(simulation.realm(), &effect).err()?;
            return Some(self.problem(line.argument.clone(), error.message, error.help));
        }
        Some(self.refusal(line, &order.resolve(simulation.names()).err()?))
    }

    /// What its mistakes call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its packs and patches are looked for.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its text, with line feeds for line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The world that each `load` and `patch` leads to, in turn. One that fails leaves the world as it was.
    pub fn worlds(&self, first: &World) -> impl Iterator<Item = Result<World, Error>> {
        let mut world = first.clone();
        let changes = self.lines.iter().filter(|line| matches!(line.verb, Verb::Load | Verb::Patch));
        changes.map(move |line| self.world_after(line, &world).inspect(|later| world = later.clone()))
    }

    /// A copy for runs that begin in `first`, with the files of each `load` and `patch` read now and never again.
    /// Those lines then lead to the same [worlds](Script::worlds), whatever the files or the running world have become.
    pub fn preloaded(&self, first: &World) -> Result<Self, Error> {
        let (mut script, mut world) = (self.clone(), first.clone());
        for line in script.lines.iter_mut().filter(|line| matches!(line.verb, Verb::Load | Verb::Patch)) {
            world = self.world_after(line, &world)?;
            line.world = Some(world.clone());
        }
        Ok(script)
    }

    /// The time of each line since the world's start, in the order in which they are carried out.
    pub fn times(&self) -> impl Iterator<Item = Duration> {
        self.lines.iter().map(|line| since_start(line.time))
    }

    /// Without the commands that are not wanted.
    pub(crate) fn without(&self, is_unwanted: impl Fn(&Order) -> bool) -> Self {
        let mut script = self.clone();
        script.lines.retain(|line| !matches!(&line.verb, Verb::Submit(Command(order)) if is_unwanted(order)));
        script
    }

    pub(crate) fn last_time(&self) -> Time {
        self.lines.last().map_or(Time(0), |line| line.time)
    }

    pub(crate) fn lines_in(&self, span: Range<Time>) -> &[Line] {
        let position = |time| self.lines.partition_point(|line| line.time < time);
        &self.lines[position(span.start)..position(span.end)]
    }

    fn argument(&self, line: &Line) -> &str {
        &self.text[line.argument.clone()]
    }

    /// A file beside the script, or if there is none, the name as it stands.
    pub(crate) fn pack(&self, line: &Line) -> PathBuf {
        Some(self.folder.join(self.argument(line)))
            .filter(|path| path.is_file() || matches!(line.verb, Verb::Patch) && path.is_dir())
            .unwrap_or_else(|| self.argument(line).into())
    }

    pub(crate) fn refusal(&self, line: &Line, error: &Error) -> Problem {
        self.problem(line.argument.clone(), error.to_string(), None)
    }

    fn problem(&self, span: Range<usize>, message: String, help: Option<String>) -> Problem {
        Problem::at(&self.name, &self.text, span, message, help)
    }
}
