//! Writes Tiled files from pictures, loads worlds that use them, and reads the result back as pictures and lines.

use loci_lod::layout::Position;
use loci_rules::extension::Extensions;
use loci_rules::{Geography, Place, ThingId};
use loci_worlds::{FileStore, Loaded, Problem};

/// Its tiles are numbered from 1, so a picture's `2` is the bed and its `3` the door.
pub const TILESET: &str = r#"<tileset firstgid="1" name="indoors" tilewidth="10" tileheight="10">
 <image source="missing.png" width="100" height="100"/>
 <tile id="1" type="Bed"/>
 <tile id="2" class="door"><properties><property name="opened" type="bool" value="true"/></properties></tile>
 <tile id="3"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="4"><objectgroup><object id="1" x="0" y="0" width="10" height="10"/></objectgroup></tile>
</tileset>"#;

/// Rows are divided by spaces. `.` is no tile, `#` is tile 1, and a digit is that tile.
pub fn numbers(picture: &str) -> Vec<u32> {
    let signs = picture.chars().filter(|sign| !sign.is_whitespace());
    signs.map(|sign| sign.to_digit(10).unwrap_or(u32::from(sign == '#'))).collect()
}

pub fn csv(picture: &str) -> String {
    numbers(picture).iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

pub fn layer(name: &str, picture: &str) -> String {
    let (width, height) = (picture.split_whitespace().next().unwrap().len(), picture.split_whitespace().count());
    let data = format!(r#"<data encoding="csv">{}</data>"#, csv(picture));
    format!("<layer name=\"{name}\" width=\"{width}\" height=\"{height}\">\n{data}\n</layer>\n")
}

pub fn objects(name: &str, objects: &str) -> String {
    format!("<objectgroup name=\"{name}\">\n{objects}\n</objectgroup>\n")
}

/// A tile is 10 pixels each way.
pub fn tmx([width, height]: [u32; 2], layers: &[&str]) -> String {
    let size = format!(r#"width="{width}" height="{height}" tilewidth="10" tileheight="10""#);
    format!("<?xml version=\"1.0\"?>\n<map orientation=\"orthogonal\" {size}>\n{TILESET}\n{}</map>\n", layers.concat())
}

#[derive(Clone)]
pub struct Studio(Vec<(String, String)>);

impl Studio {
    /// A world whose area `house` has this map. `keys` go on its `map` table, and further tables may follow them.
    pub fn new(map: &str, keys: &str) -> Self {
        Self::of(&format!("[area.house.map]\nfile = \"maps/house.tmx\"\n{keys}")).with("maps/house.tmx", map)
    }

    pub fn of(world: &str) -> Self {
        Self::bare(&format!("world.use = \"standard\"\n{world}"))
    }

    /// Without the standard pack.
    pub fn bare(world: &str) -> Self {
        Self(vec![("world.toml".into(), world.into())])
    }

    pub fn with(mut self, name: &str, text: &str) -> Self {
        self.0.push((name.into(), text.into()));
        self
    }

    pub fn try_with(&self, settings: &[&str]) -> Result<Outcome, Vec<Problem>> {
        let settings: Vec<String> = settings.iter().map(|&setting| setting.into()).collect();
        loci_worlds::load(FileStore::from_files(self.0.clone()), &settings, &Extensions::default()).map(Outcome)
    }

    #[track_caller]
    pub fn load(&self) -> Outcome {
        self.try_with(&[]).unwrap_or_else(|problems| panic!("the world does not load: {problems:#?}"))
    }

    /// The world's only mistake, as `file:line: message (help)`.
    #[track_caller]
    pub fn mistake(&self) -> String {
        match self.try_with(&[]).err().as_deref() {
            Some([problem]) => told(problem),
            other => panic!("expected one mistake, found {other:#?}"),
        }
    }
}

pub fn told(Problem { file, line, message, help, .. }: &Problem) -> String {
    format!("{file}:{line}: {message}{}", help.as_ref().map_or(String::new(), |help| format!(" ({help})")))
}

pub struct Outcome(pub Loaded);

impl Outcome {
    #[track_caller]
    fn find(&self, name: &str) -> ThingId {
        self.0.blueprint.atlas.find(name).unwrap_or_else(|| panic!("there is no `{name}` among {:#?}", self.contents()))
    }

    /// The map of `house`: `#` is wall, `.` its own floor, and a letter is the last of the name of the area there.
    pub fn picture(&self) -> String {
        let (atlas, house) = (&self.0.blueprint.atlas, self.find("house"));
        let layout = atlas.layout(house.home());
        let [width, height] = layout.floor_at(layout.middle(house.local() as u32)).grid.size();
        let sign = |tile| match layout.locate(Position { area: house.local() as u32, tile: Some(tile) }) {
            None => '#',
            Some(spot) if layout.area_at(spot) as usize == house.local() => '.',
            Some(spot) => atlas.name(ThingId::new(house.home(), layout.area_at(spot) as usize)).pop().unwrap(),
        };
        (0..height).map(|y| (0..width).map(|x| sign([x, y])).collect()).collect::<Vec<String>>().join(" ")
    }

    /// The same map's fences: `|` on the left of a tile, `-` on its top, and `+` on both.
    pub fn fences(&self) -> String {
        let house = self.find("house");
        let layout = self.0.blueprint.atlas.layout(house.home());
        let grid = &layout.floor_at(layout.middle(house.local() as u32)).grid;
        let sides = |tile| grid.fences().filter(|fence| fence.tile == tile).map(|fence| 1 + fence.axis).sum::<usize>();
        let [width, height] = grid.size();
        let row = |y| (0..width).map(|x| ['.', '|', '-', '+'][sides([x, y])]).collect();
        (0..height).map(row).collect::<Vec<String>>().join(" ")
    }

    /// `NAME in PARENT` for each area in another, and `NAME: KIND [x, y]` or `NAME: KIND in HOLDER` for each thing.
    pub fn contents(&self) -> Vec<String> {
        let (atlas, rules) = (&self.0.blueprint.atlas, &self.0.blueprint.rules);
        let line = |id: ThingId| {
            let (name, kind) = (atlas.name(id), &rules.kind(atlas.kind_of(id)).name);
            match atlas.first_place(id) {
                _ if atlas.is_area(id) => Some(format!("{name} in {}", atlas.name(atlas.parent(id)?))),
                Place::At(at) => Some(format!("{name}: {kind} {:?}", atlas.layout(id.home()).position(at.spot).tile?)),
                Place::In(holder) => Some(format!("{name}: {kind} in {}", atlas.name(holder))),
                _ => None,
            }
        };
        let mut lines: Vec<String> = atlas.all().filter_map(line).collect();
        lines.sort();
        lines
    }

    pub fn kind(&self, name: &str) -> &str {
        &self.0.blueprint.rules.kind(self.0.blueprint.atlas.kind_of(self.find(name))).name
    }

    pub fn number(&self, name: &str, prop: &str) -> f64 {
        let (atlas, rules, id) = (&self.0.blueprint.atlas, &self.0.blueprint.rules, self.find(name));
        let spec = rules.kind(atlas.kind_of(id)).props.iter().find(|spec| rules.prop(spec.id).name == prop);
        atlas.first_value(id, spec.unwrap(), 1)
    }

    pub fn refers_to(&self, name: &str, prop: &str, referent: &str) -> bool {
        self.number(name, prop).to_bits() == self.find(referent).to_value().to_bits()
    }

    pub fn declaration(&self, name: &str) -> &loci_lod::design::Declaration {
        self.0.blueprint.atlas.declaration(self.find(name))
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(told).collect()
    }
}
