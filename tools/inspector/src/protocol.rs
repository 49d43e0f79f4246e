//! All that the page can ask for. `page/protocol.d.ts` has the same, and the answers.

use serde::Deserialize;
use slotmap::DefaultKey;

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
    },
    Search {
        text: String,
    },
    /// Where a thing is on the map, and in which areas.
    Locate {
        name: String,
    },
    /// With no name, the whole world.
    Subject {
        name: Option<String>,
        player: Option<String>,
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
    /// Forgets what came after the present.
    Branch {},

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
    Plots {},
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
}

/// An area that is open in the tree, or with no name the world, and how many of its children are wanted.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    pub name: Option<String>,
    pub shown: usize,
}
