//! Tests of the core, alone and in a machine.

mod vectors;
