//! How a call ends: a code for the program, a message for its programmer, and never a panic.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use genius_loci::{Error, Id, Simulation};

/// How a call ended. Treat any value that you do not know as a failure.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LociStatus {
    #[default]
    Ok = 0,
    /// A pointer that is needed is null.
    NullPointer = 1,
    /// Bad UTF-8, a number that is out of range or not finite, an unknown symbol, or a reserved field that is set.
    BadArgument = 2,
    /// A world or a script has mistakes. The message lists them with their lines.
    Mistakes = 3,
    /// A snapshot is damaged, too new, or does not fit the world.
    BadSnapshot = 4,
    /// A snapshot's file could not be read or written.
    File = 5,
    /// The world does not allow it, or has no such kind, interaction, anchor or the like.
    Refused = 6,
    /// A name is unknown, an id is stale, or the thing is removed or folded.
    NoSuchThing = 7,
    /// The ticket has been answered or cancelled already, or was never issued.
    TicketClosed = 8,
    /// The library has met a bug of its own. The simulation that it was working on is poisoned.
    Panicked = 9,
    /// An earlier call on this simulation panicked. It can only be freed.
    Poisoned = 10,
    /// A world or a simulation has been freed, or the pointer was never one.
    BadHandle = 11,
}

#[derive(Debug)]
pub struct Failure {
    pub status: LociStatus,
    pub message: String,
}

impl Failure {
    pub fn new(status: LociStatus, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn null(name: &str) -> Self {
        Self::new(LociStatus::NullPointer, format!("`{name}` is null"))
    }

    pub fn bad_argument(message: impl ToString) -> Self {
        Self::new(LociStatus::BadArgument, message)
    }

    pub fn no_such_thing(error: Error) -> Self {
        Self::new(LociStatus::NoSuchThing, error)
    }

    /// Tells a refusal that concerns a missing thing from any other. Ids that are 0 are passed over.
    pub fn about(error: Error, simulation: &Simulation, ids: &[u64]) -> Self {
        let is_missing = |&id: &u64| id != 0 && simulation.thing(Id::from_bits(id)).is_err();
        if ids.iter().any(is_missing) { Self::no_such_thing(error) } else { error.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Mistakes(_) => LociStatus::Mistakes,
            Error::Snapshot(_) => LociStatus::BadSnapshot,
            Error::File { .. } => LociStatus::File,
            _ => LociStatus::Refused,
        };
        Self::new(status, error)
    }
}

/// Does every element of a batch, whatever becomes of the others, and returns the first failure.
pub fn batch(name: &str, results: impl Iterator<Item = Result<(), Failure>>) -> Result<(), Failure> {
    let mut failures = results.enumerate().filter_map(|(index, result)| Some((index, result.err()?)));
    let Some((index, Failure { status, message })) = failures.next() else { return Ok(()) };
    Err(match failures.count() {
        0 => Failure::new(status, format!("{name}[{index}]: {message}")),
        others => Failure::new(status, format!("{name}[{index}]: {message} (and {others} more failed)")),
    })
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The body of every exported function that can fail.
pub fn guard(call: impl FnOnce() -> Result<(), Failure>) -> LociStatus {
    // Nothing half changed is seen again: unwinding through a simulation's lock poisons it.
    let result = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(panicked(&*panic)));
    let Err(Failure { status, message }) = result else { return LociStatus::Ok };
    // A call from a destructor may come after the thread's storage has gone.
    _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message.replace('\0', "\\0")).unwrap_or_default()));
    status
}

fn panicked(panic: &(dyn Any + Send)) -> Failure {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Failure::new(LociStatus::Panicked, format!("a bug in Genius Loci: {}", cause.unwrap_or("unknown cause")))
}

/// The message of this thread's latest failure, good until its next. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn loci_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
