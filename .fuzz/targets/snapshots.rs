//! A snapshot whose records are damaged, but whose lengths and checksums are right.

#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use genius_loci::{Simulation, Source, World};
use loci_fuzz::{YARD, begin, live};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const HAMLETS: &str = include_str!("../../tests/scenarios/worlds/hamlets.toml");
const PREAMBLE: usize = 12;
const FRAME: usize = 16;
/// The world's own files, which another target sees to.
const WORLD_CHUNK: usize = 1;

struct Specimen {
    world: World,
    preamble: Vec<u8>,
    records: Vec<Vec<u8>>,
}

impl Specimen {
    fn new(source: Source, commands: &str, minutes: u64) -> Self {
        let mut simulation = begin(&source.load().unwrap());
        simulation.advance(Duration::from_secs(60 * minutes)).unwrap();
        commands.lines().for_each(|line| _ = simulation.submit(line.parse().unwrap()).unwrap());
        simulation.advance(Duration::from_secs(3)).unwrap();
        let (bytes, mut records) = (simulation.to_bytes(), Vec::new());
        let mut rest = &bytes[PREAMBLE..];
        while !rest.is_empty() {
            let [stored, unpacked] = [0, 4].map(|at| u32::from_le_bytes(rest[at..at + 4].try_into().unwrap()) as usize);
            records.push(lz4_flex::block::decompress(&rest[FRAME..FRAME + stored], unpacked).unwrap());
            rest = &rest[FRAME + stored..];
        }
        Self { world: simulation.world().clone(), preamble: bytes[..PREAMBLE].into(), records }
    }

    /// Each five bytes of the damage say in which record, where, how and with what.
    fn damaged(&self, damage: &[u8]) -> Vec<u8> {
        let mut records = self.records.clone();
        for &[which, low, high, how, byte] in damage.as_chunks().0.iter().take(8) {
            let which = usize::from(which) % (records.len() - 1);
            let record = &mut records[which + usize::from(which >= WORLD_CHUNK)];
            let Some(at) = usize::from(u16::from_le_bytes([low, high])).checked_rem(record.len()) else { continue };
            match how % 5 {
                0 | 1 => record[at] = byte,
                2 => record[at] = record[at].wrapping_add(byte % 5).wrapping_sub(2),
                3 => record[at..].iter_mut().take(1 << (how % 4)).for_each(|old| *old = byte),
                _ => record.insert(at, byte),
            }
        }
        let mut bytes = self.preamble.clone();
        for (position, record) in (0..).zip(records) {
            let packed = lz4_flex::block::compress(&record);
            bytes.extend([packed.len(), record.len()].map(|length| (length as u32).to_le_bytes()).as_flattened());
            bytes.extend(xxh3_64_with_seed(&packed, position).to_le_bytes());
            bytes.extend(packed);
        }
        bytes
    }
}

static SPECIMENS: LazyLock<[Specimen; 6]> = LazyLock::new(|| {
    [
        Specimen::new(Source::text(YARD), "observe yard\ndo emit spark(lamp = lamp)", 1),
        Specimen::new(Source::text(HAMLETS), "do emit brawl(doer = bob, victim = ann, weapon = poker)", 58 * 60),
        Specimen::new(Source::built_in("inn"), "observe village\ndrive landlord\nspawn player in pub", 2),
        Specimen::new(Source::built_in("company"), "detail full", 200),
        Specimen::new(Source::built_in("highway"), "", 300),
        Specimen::new(Source::built_in("arena"), "detail full", 0),
    ]
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&which, damage)) = input.split_first() else { return };
    let specimen = &SPECIMENS[usize::from(which) % SPECIMENS.len()];
    if let Ok(mut simulation) = Simulation::from_bytes_in(&specimen.damaged(damage), &specimen.world) {
        simulation.set_threads(1).unwrap();
        live(simulation);
    }
});
