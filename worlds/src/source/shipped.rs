//! The packs and worlds that are built into the binary.

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../", $folder, "/", $name)))),*]
    };
}

type Embedded = &'static [(&'static str, &'static str)];

macro_rules! scenario {
    ($name:literal) => {
        ($name, &[("world.toml", include_str!(concat!("../../scenarios/", $name, ".toml")))])
    };
}

const WORLDS: &[(&str, Embedded)] = &[
    scenario!("arena"),
    scenario!("bakery"),
    scenario!("brute"),
    scenario!("button"),
    scenario!("company"),
    scenario!("garden"),
    (
        "harbour",
        files!("harbour": "world.toml", "boats.toml", "market.toml", "people.toml", "smuggling.toml", "tide.toml"),
    ),
    scenario!("highway"),
    scenario!("inn"),
    scenario!("machine"),
    scenario!("mail"),
    (
        "march",
        files!("march": "world.toml", "life.toml", "troubles.toml", "prefabs/barony.toml", "prefabs/camp.toml",
        "prefabs/castle.toml", "prefabs/town.toml", "prefabs/village.toml"),
    ),
    ("needs", files!("needs": "world.toml", "prefabs/village.toml")),
    scenario!("river"),
    (
        "town",
        files!("town": "world.toml", "clothing.toml", "haulage.toml", "home.toml", "land.toml", "markets.toml",
        "money.toml", "parish.toml", "people.toml", "places.toml", "tavern.toml", "victuals.toml", "watch.toml",
        "wood_and_iron.toml", "work.toml", "prefabs/arcade.toml", "prefabs/centre.toml", "prefabs/chapel.toml",
        "prefabs/gatehouse.toml", "prefabs/guildhall.toml", "prefabs/hall.toml", "prefabs/house.toml",
        "prefabs/lodge.toml", "prefabs/outskirts.toml", "prefabs/quarter.toml", "prefabs/quay.toml",
        "prefabs/school.toml", "prefabs/tavern.toml", "prefabs/workshop.toml"),
    ),
    (
        "valley",
        files!("valley": "world.toml", "home.toml", "mining.toml", "pub.toml", "trade.toml", "trades.toml", "bake.toml",
        "accident.toml", "news.toml", "wedding.toml",
        "prefabs/village.toml", "prefabs/house.toml", "prefabs/mine.toml", "prefabs/pub.toml", "prefabs/shop.toml",
        "prefabs/farm.toml"),
    ),
];

const PACKS: &[(&str, &str)] = &[
    ("standard", include_str!("../../packs/standard.toml")),
    ("fishing", include_str!("../../packs/fishing.toml")),
    ("plots", include_str!("../../packs/plots.toml")),
    ("folk", include_str!("../../packs/folk.toml")),
    ("combat", include_str!("../../packs/combat.toml")),
    ("kin", include_str!("../../packs/kin.toml")),
    ("law", include_str!("../../packs/law.toml")),
    ("market", include_str!("../../packs/market.toml")),
    ("quests", include_str!("../../packs/quests.toml")),
    ("seasons", include_str!("../../packs/seasons.toml")),
];

/// The world that `loci new` writes.
pub const STARTER: &str = include_str!("../../starter/world.toml");

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    WORLDS.iter().map(|(name, _)| *name)
}

pub fn world(name: &str) -> Option<Embedded> {
    WORLDS.iter().find(|(other, _)| *other == name).map(|(_, files)| *files)
}

pub fn pack_names() -> impl Iterator<Item = &'static str> + Clone {
    PACKS.iter().map(|(name, _)| *name)
}

/// The name under which a built-in pack goes among a world's files. No file can have it.
pub fn pack_file(name: &str) -> String {
    format!("<{name} pack>")
}

pub fn pack(file: &str) -> Option<&'static str> {
    PACKS.iter().find(|(name, _)| pack_file(name) == file).map(|(_, text)| *text)
}
