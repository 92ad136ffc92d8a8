//! Named sums, which blocks of rows, ranks and batches all merge in the same way.

pub trait Additive {
    fn fields(&mut self) -> impl Iterator<Item = &mut f64>;
}

/// Declares a struct of doubles that starts at zero and adds field by field.
macro_rules! additive {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident { $($(#[$field_doc:meta])* $field:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $visibility struct $name {
            $($(#[$field_doc])* pub $field: f64,)+
        }

        impl std::ops::AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)+
            }
        }

        impl $crate::exec::Additive for $name {
            fn fields(&mut self) -> impl Iterator<Item = &mut f64> {
                [$(&mut self.$field),+].into_iter()
            }
        }
    };
}
pub(crate) use additive;
