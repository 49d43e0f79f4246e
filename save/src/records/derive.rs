//! Declaring a record, which also gives it its encodings: its members in order, after its case if it is a choice.

macro_rules! records {
    ($($(#[$note:meta])* pub $sort:ident $name:ident $(<$($part:ident = $usual:ty),*>)? { $($body:tt)* })*) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $(#[$note])*
        pub $sort $name $(<$($part = $usual),*>)? { $($body)* }

        in_lanes!($sort $name [$($($part)*)?] { $($body)* });
    )*};
}

macro_rules! in_lanes {
    (struct $name:ident [$($part:ident)*] { $($(#[$note:meta])* pub $field:ident: $type:ty),* $(,)? }) => {
        impl<$($part: $crate::lanes::Encode),*> $crate::lanes::Encode for $name<$($part),*> {
            #[inline]
            fn encode(&self, out: &mut $crate::lanes::Encoder) {
                $(self.$field.encode(out);)*
            }
        }

        impl<$($part: $crate::lanes::Decode),*> $crate::lanes::Decode for $name<$($part),*> {
            #[inline]
            fn decode(input: &mut $crate::lanes::Decoder) -> Self {
                Self { $($field: <$type as $crate::lanes::Decode>::decode(input)),* }
            }

            #[inline(always)]
            fn decode_over(&mut self, input: &mut $crate::lanes::Decoder) {
                $(<$type as $crate::lanes::Decode>::decode_over(&mut self.$field, input);)*
            }
        }
    };
    (enum $name:ident [$($part:ident)*] {
        $($(#[$note:meta])* $case:ident $(($held:ty))? $({ $($field:ident: $type:ty),* })?),* $(,)?
    }) => {
        const _: () = {
            use $crate::lanes::{Decode, Decoder, Encode, Encoder};

            enum Case { $($case),* }

            impl<$($part: Encode),*> Encode for $name<$($part),*> {
                #[inline(always)]
                fn encode(&self, out: &mut Encoder) {
                    match self {$(
                        Self::$case $((in_lanes!(@bind held: $held)))? $({ $($field),* })? => {
                            out.byte(Case::$case as u8);
                            $(<$held as Encode>::encode(held, out);)?
                            $($($field.encode(out);)*)?
                        }
                    )*}
                }
            }

            impl<$($part: Decode),*> Decode for $name<$($part),*> {
                #[inline(always)]
                fn decode(input: &mut Decoder) -> Self {
                    let case = input.case([$(Case::$case),*].len());
                    Self::decode_case(case, input)
                }

                #[inline(always)]
                fn decode_over(&mut self, input: &mut Decoder) {
                    match (input.case([$(Case::$case),*].len()), self) {
                        $($((case, Self::$case(old)) if std::mem::needs_drop::<$held>() && case == Case::$case as u8 => {
                            old.decode_over(input)
                        })?)*
                        (case, old) => *old = Self::decode_case(case, input),
                    }
                }
            }

            impl<$($part: Decode),*> $name<$($part),*> {
                #[inline(always)]
                fn decode_case(case: u8, #[allow(unused_variables)] input: &mut Decoder) -> Self {
                    match case {
                        $(_ if case == Case::$case as u8 => Self::$case
                            $((<$held as Decode>::decode(input)))?
                            $({ $($field: <$type as Decode>::decode(input)),* })?,)*
                        _ => unreachable!("the decoder gives only a case that there is"),
                    }
                }
            }
        };
    };
    // A repetition must mention what it repeats over, even where only a name is wanted.
    (@bind $name:ident: $type:ty) => { $name };
}
