//! How assemblers write things, for the assembler and the listing audit alike.
//!
//! Each [`Dialect`] is stated once, as data, in a file under `dialect/`. [`Parser`] takes a line
//! of any of them apart. A printed listing may come from an assembler that has no dialect here,
//! so [`printed`] adds the directives of those.

mod dialect;
pub mod directive;
mod function;
mod printed;
pub mod spelling;
mod statement;
pub mod token;

pub use dialect::{
    Case, Defined, Dialect, Evidence, Habits, LongAddresses, Notation, Parameters, Precision,
    Privacy,
};
pub use directive::Effect;
pub use function::function;
pub use statement::{Form, Parser, Statement};
