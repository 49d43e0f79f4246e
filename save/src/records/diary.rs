//! The stays that have ended in one settlement. They are many, so each is written by how it differs from those before.

use loci_rules::varint::{unzigzag, zigzag};
use serde::{Deserialize, Serialize};

use super::{Id, Word};
use crate::lanes::{Decode, Decoder, Encode, Encoder};

/// Whose, the area, the activity, when it began and how long it lasted.
pub type StayRecord = (Id, Id, Option<Word>, i64, i64);

/// Every area in one that is written must be the shard's own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DiaryRecord(pub Vec<StayRecord>);

const ACTORS_KEPT: usize = 64;

/// What the stays so far lead one to expect of the next.
struct Earlier {
    resident: u32,
    end: i64,
    /// The last end of each actor, by its number. Its next stay mostly begins just then.
    ends: [i64; ACTORS_KEPT],
}

impl Earlier {
    const NOTHING: Self = Self { resident: 0, end: 0, ends: [0; ACTORS_KEPT] };

    /// Notes a stay's end, and returns that of the same actor's last.
    #[inline(always)]
    fn note_end(&mut self, actor: Id, end: i64) -> i64 {
        self.end = end;
        std::mem::replace(&mut self.ends[actor.native as usize % ACTORS_KEPT], end)
    }
}

impl Encode for DiaryRecord {
    fn encode(&self, out: &mut Encoder) {
        let mut earlier = Earlier::NOTHING;
        out.form(self.0.len() as u64);
        for &(actor, area, activity, from, lasted) in &self.0 {
            debug_assert_eq!(area.shard, out.home);
            if actor.shard == out.home {
                let last = std::mem::replace(&mut earlier.resident, actor.native);
                out.small_noise(1 + zigzag(i64::from(actor.native) - i64::from(last)));
            } else {
                out.small_noise(0);
                actor.encode(out);
            }
            out.small_noise(area.native.into());
            out.small_noise(activity.map_or(0, |word| 1 + u64::from(word)));
            let end = from.wrapping_add(lasted);
            out.noise(zigzag(end.wrapping_sub(earlier.end)));
            out.noise(zigzag(from.wrapping_sub(earlier.note_end(actor, end))));
        }
    }
}

impl Decode for DiaryRecord {
    fn decode(input: &mut Decoder) -> Self {
        let mut diary = Self::default();
        diary.decode_over(input);
        diary
    }

    fn decode_over(&mut self, input: &mut Decoder) {
        let (mut earlier, shard, count) = (Earlier::NOTHING, input.home, input.form());
        self.0.clear();
        input.extend(&mut self.0, count, |input| {
            let actor = match input.small_noise().checked_sub(1) {
                Some(step) => {
                    earlier.resident = input.narrow(u64::from(earlier.resident).wrapping_add_signed(unzigzag(step)));
                    Id { shard, native: earlier.resident }
                }
                None => Id::decode(input),
            };
            let (area, activity) = (input.small_noise(), input.small_noise().checked_sub(1));
            let end = earlier.end.wrapping_add(unzigzag(input.noise()));
            let from = earlier.note_end(actor, end).wrapping_add(unzigzag(input.noise()));
            let area = Id { shard, native: input.narrow(area) };
            (actor, area, activity.map(|word| input.narrow(word)), from, end.wrapping_sub(from))
        });
    }
}
