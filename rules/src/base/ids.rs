//! Ids. Content is numbered in the order of its names, so the order of a world's tables never reaches a result.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($width:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $width);

        impl $name {
            /// The loader's limits keep every index within the id's width.
            #[inline]
            pub fn at(index: usize) -> Self {
                debug_assert!(<$width>::try_from(index).is_ok());
                Self(index as $width)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    GoodId(u16);
    /// A prop's name together with its type.
    PropId(u16);
    KindId(u16);
    InteractionId(u16);
    GoalId(u16);
    ActivityId(u16);
    RoleId(u16);
    SpecialistId(u16);
    NotableId(u16);
    /// A set of goals and a temperament, shared by all actors that have the same.
    PersonaId(u32);
    TextId(u32);
    /// A thing's name as a rule uses it: what it stands for depends on the scope.
    NameId(u32);
    /// The `when` of a `[[path]]`.
    TollId(u32);
    SettlementId(u32);
    /// A tile, or a place without tiles, numbered within its settlement.
    Spot(u32);
}

/// The most goods, props, kinds, interactions, goals or activities that a world may have, of each.
pub const VOCABULARY_MAX: usize = 32_000;
pub const SETTLEMENTS_MAX: usize = (1 << 22) - 1;
/// The most things that a settlement can ever have had.
pub const NATIVES_MAX: usize = (1 << LOCAL_BITS) - ThingId::IMAGINED_MAX;

const LOCAL_BITS: u32 = 24;

/// A thing or an area: the settlement where it began, and its number there. It never changes, wherever the thing goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// So that a place, or an id beside a small number, takes 12 bytes and not 16.
#[repr(Rust, packed(4))]
pub struct ThingId(pub(crate) u64);

impl ThingId {
    pub const BITS: u32 = 46;

    pub const NONE: Self = Self((1 << Self::BITS) - 1);

    pub const IMAGINED_MAX: usize = 1 << 12;

    /// One that a plan supposes to have been spawned. No real thing has such an id.
    pub fn imagined(nth: usize) -> Self {
        Self::new(SettlementId(0), NATIVES_MAX + nth)
    }

    #[inline]
    pub fn is_imagined(self) -> bool {
        self.0.wrapping_sub(NATIVES_MAX as u64) < Self::IMAGINED_MAX as u64
    }

    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Takes the lowest [`ThingId::BITS`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits & Self::NONE.0)
    }

    #[inline]
    pub fn new(home: SettlementId, local: usize) -> Self {
        Self(u64::from(home.0) << LOCAL_BITS | local as u64)
    }

    #[inline]
    pub fn home(self) -> SettlementId {
        SettlementId((self.0 >> LOCAL_BITS) as u32)
    }

    #[inline]
    pub fn local(self) -> usize {
        (self.0 & ((1 << LOCAL_BITS) - 1)) as usize
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    #[inline]
    pub fn some(self) -> Option<Self> {
        (!self.is_none()).then_some(self)
    }

    /// The id as an expression's value. Ids have 46 bits, so this is exact.
    #[inline]
    pub fn to_value(self) -> f64 {
        self.0 as i64 as f64
    }

    /// NaN, the value of a read through `none`, gives `NONE` again.
    #[inline]
    pub fn from_value(value: f64) -> Self {
        if value >= 0.0 { Self(value as i64 as u64) } else { Self::NONE }
    }
}

/// A thing and a small number in the room of the thing alone. It sorts by the number first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub struct Tagged(u64);

impl Tagged {
    #[inline]
    pub fn new(tag: u16, thing: ThingId) -> Self {
        Self(u64::from(tag) << ThingId::BITS | thing.0)
    }

    #[inline]
    pub fn tag(self) -> u16 {
        (self.0 >> ThingId::BITS) as u16
    }

    #[inline]
    pub fn thing(self) -> ThingId {
        ThingId::from_bits(self.0)
    }
}
