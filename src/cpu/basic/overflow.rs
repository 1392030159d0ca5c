//! Arithmetic whose result is too large, which some interpreters survive.
//!
//! GW-BASIC and MBASIC print "Overflow" or "Division by zero", and go on with the largest float of
//! the right sign (GW-BASIC User's Guide, 6.4.1.2). The overflow of an integer stops them too.

use super::execute::Cpu;
use super::layout::HANDLER;
use super::{Cell, Kind, Limitation, Op, Rounding, RuntimeError, calculate, convert};
use crate::cpu::{Stop, Trap};

/// What a program does after a division by zero, or the overflow of a float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AfterOverflow {
    #[default]
    Stops,
    GoesOn,
    /// The program stops with a limitation, since the listing's possible dialects differ here.
    IsDoubtful,
}

impl AfterOverflow {
    pub(super) fn from_number(number: u32) -> Self {
        [Self::Stops, Self::GoesOn, Self::IsDoubtful][number as usize % 3]
    }
}

impl Cpu<'_> {
    /// Runs [`calculate`], and recovers from an overflow if the dialect does.
    #[inline(always)]
    pub fn calculate(&mut self, op: Op, kind: Kind, left: Cell, right: Cell) -> Result<Cell, Stop> {
        match calculate(op, kind, left, right) {
            Ok(result) => Ok(result),
            Err(stop) => {
                self.recover(stop, kind, op.on_floats(left.float(kind), right.float(kind)))
            }
        }
    }

    /// Runs [`convert`], and recovers from an overflow if the dialect does.
    #[inline(always)]
    pub fn convert(
        &mut self,
        value: Cell,
        from: Kind,
        to: Kind,
        way: Rounding,
    ) -> Result<Cell, Stop> {
        match convert(value, from, to, way) {
            Ok(result) => Ok(result),
            Err(stop) => self.recover(stop, to, value.float(from)),
        }
    }

    /// Runs [`Kind::fit`], and recovers from an overflow if the dialect does.
    pub fn fit(&mut self, kind: Kind, value: f64) -> Result<Cell, Stop> {
        kind.fit(value).or_else(|stop| self.recover(stop, kind, value))
    }

    /// The number with which the program goes on, after `exact` could not be made a `kind`.
    #[cold]
    fn recover(&mut self, stop: Stop, kind: Kind, exact: f64) -> Result<Cell, Stop> {
        let message: &[u8] = match stop {
            Stop::Trap(Trap::Runtime(RuntimeError::DivisionByZero)) => b"Division by zero\r\n",
            Stop::Trap(Trap::Runtime(RuntimeError::Overflow)) if !kind.is_integer() => {
                b"Overflow\r\n"
            }
            _ => return Err(stop),
        };
        let has_handler = self.read(HANDLER)? != Cell(0);
        match self.header.after_overflow {
            AfterOverflow::Stops => Err(stop),
            _ if has_handler => Err(stop),
            AfterOverflow::IsDoubtful => Err(Limitation::DoubtfulOverflow.into()),
            AfterOverflow::GoesOn if kind.is_integer() => Err(Limitation::InfiniteQuotient.into()),
            AfterOverflow::GoesOn => {
                self.print(message)?;
                let sign = if exact < 0.0 { -1.0 } else { 1.0 };
                Ok(Cell::from_float(sign * kind.machine_infinity()))
            }
        }
    }
}
