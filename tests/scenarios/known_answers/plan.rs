//! One district's map, and the steps that the manual allows on it.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use super::land::Style;
use crate::seeds::Dice;

pub type Tile = [usize; 2];

pub struct Plan {
    pub size: [usize; 2],
    /// The columns of each.
    pub rooms: Vec<Range<usize>>,
    /// Where the walls between rooms are open. A fence is open on the left of such a tile.
    pub gaps: Vec<Tile>,
    /// Every room can be reached from here.
    pub start: Tile,
    solid: Vec<Tile>,
    /// The tiles that have a fence on their left.
    fenced: Vec<Tile>,
}

impl Plan {
    pub fn new(dice: &mut Dice, style: Style) -> Self {
        let (height, is_thin) = (dice.within(2..=8), style == Style::Pens);
        let (mut rooms, mut gaps, mut walls, mut width) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for nth in 0..if style == Style::Field { 1 } else { dice.within(2..=4) } {
            if nth > 0 {
                let gap = dice.below(height);
                gaps.push([width, gap]);
                walls.extend((0..height).filter(|&y| y != gap).map(|y| [width, y]));
                width += usize::from(!is_thin);
            }
            rooms.push(width..width + if style == Style::Field { dice.within(12..=40) } else { dice.within(4..=11) });
            width = rooms[nth].end;
        }
        // Pillars keep off one row, and off the columns that lead from it to the gaps.
        let aisle = dice.below(height);
        let pillars = (0..dice.below(width * height / 6 + 1)).map(|_| [dice.below(width), dice.below(height)]);
        let mut solid: Vec<_> =
            pillars.filter(|&[x, y]| y != aisle && gaps.iter().all(|gap| gap[0].abs_diff(x) > 1)).collect();
        if !is_thin {
            solid.append(&mut walls);
        }
        Self { size: [width, height], rooms, gaps, start: [0, aisle], solid, fenced: walls }
    }

    fn is_floor(&self, [x, y]: Tile) -> bool {
        x < self.size[0] && y < self.size[1] && !self.solid.contains(&[x, y])
    }

    /// Eight ways, and no corner is cut.
    pub fn steps(&self, [x, y]: Tile) -> impl Iterator<Item = (Tile, f64)> {
        let around = (-1..=1).flat_map(move |down| {
            (-1..=1).map(move |across| [x.wrapping_add_signed(across), y.wrapping_add_signed(down)])
        });
        let is_open = move |&[to_x, to_y]: &Tile| {
            let is_fenced = to_x != x && [y, to_y].iter().any(|&row| self.fenced.contains(&[x.max(to_x), row]));
            [to_x, to_y] != [x, y]
                && !is_fenced
                && [[to_x, to_y], [to_x, y], [x, to_y]].into_iter().all(|tile| self.is_floor(tile))
        };
        around.filter(is_open).map(move |to| (to, if to[0] == x || to[1] == y { 1.0 } else { SQRT_2 }))
    }

    pub fn picture(&self) -> String {
        let row = |y| (0..self.size[0]).map(move |x| if self.is_floor([x, y]) { '.' } else { '#' }).chain(['\n']);
        (0..self.size[1]).flat_map(row).collect()
    }

    /// A tile is one pixel.
    pub fn in_tiled(&self) -> String {
        let pillars = self.solid.iter().map(|[x, y]| format!("<object x='{x}' y='{y}' width='1' height='1'/>\n"));
        let fences =
            self.fenced.iter().map(|[x, y]| format!("<object x='{x}' y='{y}'><polyline points='0,0 0,1'/></object>\n"));
        let ([width, height], objects) = (self.size, pillars.chain(fences).collect::<String>());
        format!(
            "<map width='{width}' height='{height}' tilewidth='1' tileheight='1'>\n\
             <objectgroup name='Walls'>\n{objects}</objectgroup></map>\n"
        )
    }
}
