//! All that the page can ask for. `page/protocol.d.ts` has the same, and the answers.

use std::time::Duration;

use serde::Deserialize;
use slotmap::DefaultKey;

/// A time or a span as the page has it.
pub fn millis(time: Duration) -> u64 {
    time.as_millis() as u64
}

#[derive(Debug, Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case", deny_unknown_fields)]
pub enum Ask {
    World {},
    Frame(Viewpoint),
    Plan {
        settlement: usize,
    },
    Tree {
        open: Vec<Branch>,
        /// What is to have a row, whichever branches that opens.
        reveal: Option<String>,
    },
    Search {
        text: String,
        shown: usize,
    },
    People(PeopleQuery),
    /// Where a thing is on the map, and in which areas.
    Locate {
        name: String,
    },
    /// With no name, the whole world.
    Subject {
        name: Option<String>,
        window_ms: u32,
        extra: Option<Extra>,
    },

    Play {},
    Pause {},
    /// World seconds a second, or as many as can be had.
    Speed {
        speed: Option<f64>,
    },
    Step {
        about: Option<String>,
    },
    GoTo {
        time_ms: u64,
    },
    /// A time of day, a day and a time, or a span with a sign.
    Skip {
        to: String,
    },
    BreakWhen {
        condition: Option<String>,
        blocked: bool,
        about: Option<String>,
    },
    /// Sets aside what came after the present.
    Branch {},
    /// Goes to the end of a line of time that was set aside, and sets the present one aside.
    Return {
        line: u32,
    },
    /// Gives up such a line.
    Forget {
        line: u32,
    },
    /// Goes back to before the latest command, by the number that it was answered with.
    TakeBack {
        command: u32,
    },

    /// A script's line, without the time.
    Command {
        line: String,
    },
    Enter {
        area: String,
        tile: Option<[u32; 2]>,
    },
    Walk {
        player: String,
        step: [i8; 2],
    },
    Exit {
        player: String,
        exit: usize,
    },

    Paint {
        area: String,
        tiles: Vec<[u32; 2]>,
        wall: bool,
    },
    Place {
        area: String,
        tile: Option<[u32; 2]>,
        kind: String,
        name: Option<String>,
        every_copy: bool,
    },
    Undo {},
}

/// What is too dear to tell of a subject unless its tab is open.
#[derive(Debug, Deserialize)]
#[serde(tag = "tab", deny_unknown_fields)]
pub enum Extra {
    Memory {},
    /// With the key of the tale whose spread is to be shown.
    Rumours {
        tale: Option<String>,
    },
    /// With the plot whose net and instances are to be shown, and how many of those.
    Plots {
        plot: Option<String>,
        shown: usize,
    },
    People {},
    Family {},
    Prices {},
    Shared {},
    /// With the one sort of event that is wanted.
    History {
        only: Option<String>,
        shown: usize,
    },
}

/// Which actors are meant. Each part narrows it.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sought {
    pub kind: Option<String>,
    pub place: Option<String>,
    /// A goal or an activity that is under way.
    pub doing: Option<String>,
    pub role: Option<String>,
    /// An expression about `self`.
    pub condition: Option<String>,
}

/// What the table of people is to show.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PeopleQuery {
    pub sought: Sought,
    /// Props and goods.
    pub columns: Vec<String>,
    /// With none, they come as they were declared.
    pub sort: Option<Sort>,
    pub descending: bool,
    pub shown: usize,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Name,
    Kind,
    Place,
    Doing,
    Role,
    Column(String),
}

/// What one tab has in view.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Viewpoint {
    /// As the last frame gave it. A tab without one, or with one that has lapsed, is given another.
    pub tab: Option<DefaultKey>,
    /// In tiles.
    pub centre: [f64; 2],
    /// In pixels.
    pub size: [u16; 2],
    /// Pixels to a tile.
    pub scale: f64,
    /// What is in view close up is to be refined.
    pub refines: bool,
    pub selected: Option<String>,
    /// The view is centred on what is selected, wherever that is by now.
    pub follows: bool,
    /// Who is to be lit up.
    pub lit: Option<Sought>,
}

/// An area that is open in the tree, or with no name the world, and how many of its children are wanted.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    pub name: Option<String>,
    pub shown: usize,
}
