//! Commands: all that a host can do to a running world.

use std::ffi::c_char;

use genius_loci::{Command, Detail, Id, NewValue, Script, Simulation, format_duration};
use num_enum::TryFromPrimitive;

use crate::border::arguments::{
    LociId, LociTime, choice, inputs, optional_output, outputs, some_id, span, text, unused,
};
use crate::border::status::{Failure, LociStatus, batch, guard};
use crate::border::symbol::{LociSymbol, spell, spell_some};
use crate::read::place::LociPlace;
use crate::read::thing::{LOCI_WITH_MAX, present};
use crate::read::value::LociValueType;
use crate::run::simulation::{LociSimulation, lock_to_change};

/// What a `LociCommand` does, and which of its fields it reads.
#[repr(u32)]
#[derive(Clone, Copy, TryFromPrimitive)]
pub enum LociVerb {
    /// Adds an observer at `place`, of its area and of all within `radius` tiles.
    Observe = 1,
    /// Takes the oldest observer away from the area `subject`.
    Leave = 2,
    /// Keeps the area `subject` in full detail with nobody looking.
    Pin = 3,
    /// Takes one pin out of the area `subject`.
    Unpin = 4,
    /// Sets the whole world's `detail`.
    Detail = 5,
    /// Brings a thing of the kind `what` to `place`. Its id is in the receipt. `loci_submit_text` can name it too.
    Spawn = 6,
    /// Puts `subject` at `place`, with all that it holds.
    Teleport = 7,
    /// Gives `subject` the goal `what`.
    GiveGoal = 8,
    /// Has `subject` give up the goal `what`.
    DropGoal = 9,
    /// Stops `subject` where it is, as for a dialogue.
    Suspend = 10,
    /// Lets `subject` go on from where it stopped.
    Resume = 11,
    /// Blocks the paths between the areas `subject` and `target`, or with no target, the gate `subject`.
    Block = 12,
    /// Undoes a block of the same ends.
    Unblock = 13,
    /// Takes over the body of `subject`. It is handed back if an intent is overdue by `patience`.
    Drive = 14,
    /// Hands the body of `subject` back.
    Release = 15,
    /// Says that `subject`, a driven body or a player, is now at `place`.
    Report = 16,
    /// `subject` has carried out its `ticket`.
    Done = 17,
    /// `subject` could not carry out its `ticket`.
    Fail = 18,
    /// Breaks off what `subject` has in hand.
    Cancel = 19,
    /// Has the player `subject` start the interaction `what` on `target`, with those in `with`, if any.
    Request = 20,
    /// Gives `subject` its own sight back after `loci_show`.
    Unshow = 21,
    /// Has the player `subject` make its own way to the area or thing `target`, by roads if need be.
    Travel = 22,
    /// Gives the player `subject` the role `what` at the site `target`.
    Join = 23,
    /// Has the player `subject` give up the role `what`.
    Quit = 24,
    /// Sets the prop `what` of `subject`, as `value_type` says: to `number`, to `text`, or to the thing `target` or none.
    /// A truth is any `number` but 0. A text is never read as a rule.
    Set = 25,
    /// Sets the prop `what` that `subject` has toward `target` to `number`.
    SetToward = 26,
    /// Makes or uses as much of the good `what` as leaves `subject` with `number`.
    SetGoods = 27,
}

/// How much of a world is simulated tile by tile.
#[repr(u32)]
#[derive(Clone, Copy, TryFromPrimitive)]
pub enum LociDetail {
    /// Whatever is observed.
    Auto = 0,
    /// Everything.
    Full = 1,
    /// Nothing, whoever looks.
    Abstract = 2,
}

/// Something to submit. Start from zeroes, and set the fields that its verb reads.
#[repr(C)]
#[derive(Clone)]
pub struct LociCommand {
    /// A `LociVerb`.
    pub verb: u32,
    pub what: LociSymbol,
    pub subject: LociId,
    pub target: LociId,
    /// Up to the first 0.
    pub with: [LociId; LOCI_WITH_MAX],
    pub place: LociPlace,
    pub patience: LociTime,
    pub ticket: u32,
    pub radius: u32,
    /// A `LociDetail`.
    pub detail: u32,
    /// A `LociValueType`.
    pub value_type: u32,
    pub number: f64,
    pub text: LociSymbol,
    pub reserved: [u32; 3],
}

/// What became of one command.
#[repr(C)]
#[derive(Default)]
pub struct LociReceipt {
    pub spawned: LociId,
    pub status: LociStatus,
    pub reserved: u32,
}

/// Reads a command's fields, and notes the ids among them, to tell afterwards whether one was the cause of a refusal.
struct Reader<'a> {
    command: &'a LociCommand,
    ids: [LociId; 3 + LOCI_WITH_MAX],
    count: usize,
}

impl Reader<'_> {
    fn id(&mut self, id: LociId, name: &str) -> Result<Id, Failure> {
        (self.ids[self.count], self.count) = (id, self.count + 1);
        some_id(id).ok_or_else(|| Failure::bad_argument(format!("`{name}` is 0, and this verb needs an id")))
    }

    fn subject(&mut self) -> Result<Id, Failure> {
        self.id(self.command.subject, "subject")
    }

    fn target(&mut self) -> Result<Id, Failure> {
        self.id(self.command.target, "target")
    }

    fn place(&mut self) -> Result<genius_loci::Place, Failure> {
        self.id(self.command.place.holder, "place.holder")?;
        self.command.place.read()
    }

    fn up_to_zero(&mut self, first: Id, rest: &[LociId]) -> Result<Vec<Id>, Failure> {
        let rest = rest.iter().take_while(|&&id| id != 0).map(|&id| self.id(id, "with"));
        std::iter::once(Ok(first)).chain(rest).collect()
    }

    fn ends(&mut self) -> Result<Vec<Id>, Failure> {
        let first = self.subject()?;
        self.up_to_zero(first, &[self.command.target])
    }

    fn cast(&mut self) -> Result<Vec<Id>, Failure> {
        let first = self.target()?;
        self.up_to_zero(first, &self.command.with)
    }

    fn number(&self) -> Result<f64, Failure> {
        let number = self.command.number;
        number.is_finite().then_some(number).ok_or_else(|| Failure::bad_argument(format!("`number` is {number}")))
    }

    fn amount(&self) -> Result<u64, Failure> {
        let number = self.number()?;
        let refusal = || Failure::bad_argument(format!("`number` is {number}, which is no amount of goods"));
        (number >= 0.0 && number.fract() == 0.0).then_some(number as u64).ok_or_else(refusal)
    }

    fn value(&mut self) -> Result<NewValue, Failure> {
        Ok(match choice(self.command.value_type, "value_type")? {
            LociValueType::None => return Err(Failure::bad_argument("`value_type` is 0, and this verb needs one")),
            LociValueType::Truth => (self.number()? != 0.0).into(),
            LociValueType::Number => self.number()?.into(),
            LociValueType::Text => spell_some(self.command.text, "text")?.unwrap_or_default().into(),
            LociValueType::Thing if self.command.target == 0 => NewValue::NONE,
            LociValueType::Thing => self.target()?.into(),
        })
    }

    fn read(&mut self, verb: LociVerb) -> Result<Command, Failure> {
        let &LociCommand { what, patience, ticket, radius, detail, .. } = self.command;
        let what = || spell(what, "what");
        Ok(match verb {
            LociVerb::Observe => Command::observe(self.place()?, radius),
            LociVerb::Leave => Command::leave(self.subject()?),
            LociVerb::Pin => Command::pin(self.subject()?),
            LociVerb::Unpin => Command::unpin(self.subject()?),
            LociVerb::Detail => Command::detail(match choice(detail, "detail")? {
                LociDetail::Auto => Detail::Auto,
                LociDetail::Full => Detail::Full,
                LociDetail::Abstract => Detail::Abstract,
            }),
            LociVerb::Spawn => Command::spawn(what()?, self.place()?),
            LociVerb::Teleport => Command::teleport(self.subject()?, self.place()?),
            LociVerb::GiveGoal => Command::give_goal(self.subject()?, what()?),
            LociVerb::DropGoal => Command::drop_goal(self.subject()?, what()?),
            LociVerb::Suspend => Command::suspend(self.subject()?),
            LociVerb::Resume => Command::resume(self.subject()?),
            LociVerb::Block => Command::block(self.ends()?),
            LociVerb::Unblock => Command::unblock(self.ends()?),
            LociVerb::Drive => Command::drive(self.subject()?, span(patience, "patience")?),
            LociVerb::Release => Command::release(self.subject()?),
            LociVerb::Report => Command::report(self.subject()?, self.place()?),
            LociVerb::Done => Command::done(self.subject()?, ticket),
            LociVerb::Fail => Command::fail(self.subject()?, ticket),
            LociVerb::Cancel => Command::cancel(self.subject()?),
            LociVerb::Request => Command::request_with(self.subject()?, what()?, self.cast()?),
            LociVerb::Unshow => Command::unshow(self.subject()?),
            LociVerb::Travel => Command::travel(self.subject()?, self.target()?),
            LociVerb::Join => Command::join(self.subject()?, what()?, self.target()?),
            LociVerb::Quit => Command::quit(self.subject()?, what()?),
            LociVerb::Set => Command::set(self.subject()?, what()?, self.value()?),
            LociVerb::SetToward => Command::set_toward(self.subject()?, what()?, self.target()?, self.number()?),
            LociVerb::SetGoods => Command::set_goods(self.subject()?, what()?, self.amount()?),
        })
    }
}

pub fn submit(simulation: &mut Simulation, command: &LociCommand) -> Result<LociId, Failure> {
    unused(&command.reserved, "command")?;
    let (verb, mut reader) = (choice(command.verb, "verb")?, Reader { command, ids: Default::default(), count: 0 });
    let error = match simulation.submit(reader.read(verb)?) {
        Ok(spawned) => return Ok(spawned.map_or(0, Id::to_bits)),
        Err(error) => error,
    };
    let is_closed = matches!(verb, LociVerb::Done | LociVerb::Fail)
        && present(simulation, command.subject)
            .is_ok_and(|actor| actor.intent().is_none_or(|open| open.ticket != command.ticket));
    Err(if is_closed {
        Failure::new(LociStatus::TicketClosed, error)
    } else {
        Failure::about(error, simulation, &reader.ids)
    })
}

pub fn submit_line(simulation: &mut Simulation, line: &str) -> Result<LociId, Failure> {
    let line = line.trim();
    if line.contains(['\n', '\r']) {
        return Err(Failure::bad_argument("`line` is more than one line"));
    }
    // These are verbs of scripts alone.
    if matches!(line.split_whitespace().next(), Some("load" | "patch" | "wait")) {
        simulation.replay(&Script::parse(&format!("{} {line}", format_duration(simulation.now())))?)?;
        return Ok(0);
    }
    Ok(simulation.submit(line.parse()?)?.map_or(0, Id::to_bits))
}

pub fn show(simulation: &mut Simulation, actor: LociId, seen: &[LociId]) -> Result<(), Failure> {
    let shown = simulation.submit(Command::show(Id::from_bits(actor), seen.iter().copied().map(Id::from_bits)));
    shown.map(drop).map_err(|error| Failure::about(error, simulation, &[&[actor], seen].concat()))
}

/// Carries out `count` commands now, in order. One that fails changes nothing and does not stop the others, and the
/// call returns the first failure. `receipts` is null, or has room for `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_submit(
    sim: *mut LociSimulation,
    commands: *const LociCommand,
    count: usize,
    receipts: *mut LociReceipt,
) -> LociStatus {
    guard(|| unsafe {
        let receipts = outputs(receipts, if receipts.is_null() { 0 } else { count }, "receipts")?;
        // Should the call end early, no receipt may claim that its command was carried out.
        receipts.iter_mut().for_each(|receipt| receipt.status = LociStatus::Refused);
        let (commands, mut running) = (inputs(commands, count, "commands")?, lock_to_change(sim)?);
        let carry_out = |(index, command)| {
            let result = submit(&mut running.simulation, command);
            if let Some(receipt) = receipts.get_mut::<usize>(index) {
                match &result {
                    Ok(spawned) => (receipt.status, receipt.spawned) = (LociStatus::Ok, *spawned),
                    Err(failure) => receipt.status = failure.status,
                }
            }
            result.map(drop)
        };
        batch("commands", commands.iter().enumerate().map(carry_out))
    })
}

/// Carries out one line of a script, without its time: `do make 5 coal in shop`, or `load fishing`.
/// `spawned` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_submit_text(
    sim: *mut LociSimulation,
    line: *const c_char,
    spawned: *mut LociId,
) -> LociStatus {
    guard(|| unsafe {
        let (spawned, line) = (optional_output(spawned, "spawned")?, text(line, "line")?);
        let id = submit_line(&mut lock_to_change(sim)?.simulation, line)?;
        spawned.into_iter().for_each(|spawned| *spawned = id);
        Ok(())
    })
}

/// Says what an actor sees from now on, in place of its own sight: these, what they hold, and what is on its own spot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_show(
    sim: *mut LociSimulation,
    actor: LociId,
    seen: *const LociId,
    count: usize,
) -> LociStatus {
    guard(|| {
        let seen = unsafe { inputs(seen, count, "seen") }?;
        show(&mut lock_to_change(sim)?.simulation, actor, seen)
    })
}
