//! A [`Runner`] whose view is a whole copy of the simulation, so that every reading of this interface works on it.
//!
//! Events and notices are published together with the copy. Ahead of it, they could name a thing that it lacks.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use genius_loci::{Error, Event, Runner, Simulation};

use crate::border::arguments::LociId;
use crate::border::status::Failure;

/// A request's number, and what it has spawned or why it was refused.
pub type Notice = (u64, Result<LociId, Failure>);

#[derive(Default)]
pub struct News {
    pub events: Vec<Event>,
    pub notices: Vec<Notice>,
}

impl News {
    fn append(&mut self, later: &mut Self) {
        self.events.append(&mut later.events);
        self.notices.append(&mut later.notices);
    }
}

/// What the two threads share. Neither holds it while it simulates, copies or frees.
#[derive(Default)]
struct Board {
    /// How many requests have yet to be finished.
    backlog: usize,
    /// Of the requests that no view shows yet. `None` if there are none.
    unpublished: Option<News>,
    published: News,
    view: Option<Simulation>,
    /// Views that the game has done with, so that its thread need not free them.
    spent: Vec<Simulation>,
    /// The rest of the backlog is passed over.
    is_abandoned: bool,
    panic: Option<Box<dyn Any + Send>>,
}

#[derive(Default)]
struct Shared(Mutex<Board>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Background {
    /// `None` once it has stopped.
    runner: Option<Runner<()>>,
    board: Arc<Shared>,
}

/// With no share in the pool, whose threads must end when the simulation is freed.
fn view_of(simulation: &Simulation) -> Simulation {
    let mut view = simulation.clone();
    _ = view.set_threads(1);
    view
}

fn publish(board: &Shared, simulation: &Simulation) {
    let spent = std::mem::take(&mut board.lock().spent);
    drop(spent);
    let news = {
        let mut board = board.lock();
        // While the game has not taken the last view and there is more to do, another would be wasted.
        let is_wanted = !board.is_abandoned && (board.view.is_none() || board.backlog == 0);
        board.unpublished.take_if(|_| is_wanted)
    };
    let Some(mut news) = news else { return };
    let view = view_of(simulation);
    let mut board = board.lock();
    board.published.append(&mut news);
    let unseen = board.view.replace(view);
    drop((board, unseen));
}

impl Background {
    /// Leaves a view in the simulation's place.
    pub fn start(simulation: &mut Simulation) -> Result<Self, Error> {
        let board = Arc::<Shared>::default();
        let shared = board.clone();
        let runner = Runner::start(simulation.clone(), move |simulation| publish(&shared, simulation))?;
        *simulation = view_of(simulation);
        Ok(Self { runner: Some(runner), board })
    }

    pub fn request(&self, work: impl FnOnce(&mut Simulation) -> Vec<Notice> + Send + 'static) {
        let board = self.board.clone();
        board.lock().backlog += 1;
        let job = move |simulation: &mut Simulation| {
            if board.lock().is_abandoned {
                return;
            }
            let done = catch_unwind(AssertUnwindSafe(|| {
                let notices = work(simulation);
                News { events: simulation.drain_events().collect(), notices }
            }));
            let mut board = board.lock();
            board.backlog -= 1;
            match done {
                Ok(mut news) => board.unpublished.get_or_insert_default().append(&mut news),
                Err(panic) => (board.is_abandoned, board.panic) = (true, Some(panic)),
            }
        };
        if let Some(runner) = &self.runner {
            runner.call(job);
        }
    }

    pub fn backlog(&self) -> usize {
        self.board.lock().backlog
    }

    /// Returns once all that has been asked for is done and published.
    pub fn wait(&self) -> Result<(), Error> {
        self.runner.iter().try_for_each(|runner| runner.call(|_| ()).wait())
    }

    /// Puts the latest view in the place of an older one, and hands over what came with it. A panic on the runner's
    /// thread goes on here, and so poisons the handle as any other would.
    pub fn refresh(&self, view: &mut Simulation, events: &mut VecDeque<Event>, notices: &mut VecDeque<Notice>) {
        let mut board = self.board.lock();
        if let Some(panic) = board.panic.take() {
            resume_unwind(panic);
        }
        if let Some(latest) = board.view.take() {
            board.spent.push(std::mem::replace(view, latest));
        }
        events.extend(board.published.events.drain(..));
        notices.extend(board.published.notices.drain(..));
    }

    /// Gives the simulation back, once the backlog is done.
    pub fn stop(&mut self) -> Result<Option<Simulation>, Error> {
        self.runner.take().map(|runner| Ok(runner.stop()?.0)).transpose()
    }
}

/// No thread may outlive the simulation, since the game may then unload this library.
impl Drop for Background {
    fn drop(&mut self) {
        self.board.lock().is_abandoned = true;
        _ = self.stop();
    }
}
