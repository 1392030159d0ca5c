//! Where C compilers put a function's arguments.

use super::{Model, Register};

impl Model {
    /// The registers that take a C function's argument number `index`, the lowest bits first.
    /// `None` if it goes on the stack, or if the CPU's compilers agree on no one place.
    pub fn argument_registers(&self, index: usize) -> Option<Vec<Register>> {
        let numbers = match self.name {
            // avr-gcc gives a pair to each argument of up to 16 bits, from r25:r24 down to r9:r8.
            "avr" if index < 9 => vec![24 - 2 * index, 25 - 2 * index],
            "cortex-m" if index < 4 => vec![index],
            _ => return None,
        };
        numbers.into_iter().map(|number| self.register(&format!("r{number}"))).collect()
    }
}
