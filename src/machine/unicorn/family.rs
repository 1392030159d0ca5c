//! What differs between Unicorn's x86 and its ARM: registers, calls and interrupts.

use unicorn_engine::{Arch, Mode, RegisterARM as Arm, RegisterX86 as X86};

use super::state::UnicornEngine;
use crate::cpu::{Family, Trap, x86};
use crate::image::Address;

/// Where a Cortex-M's routines return to the host: in the system region, which holds no code.
const ARM_EXIT: u32 = 0xEFFF_FFFE;
/// The low bit of a Cortex-M's code pointers.
const THUMB: u32 = 1;

/// The bits of FLAGS that an 8086 implements.
const FLAGS_OF_8086: u32 = 0x0FD5;
/// The bits of FLAGS that an 8086 always reads as 1.
const ONES_OF_8086: u32 = 0xF002;
/// The flags that an interrupt clears: IF and TF.
const CLEARED_BY_INTERRUPT: u32 = 0x0300;

#[rustfmt::skip]
const X86_REGISTERS: [(&str, X86); 31] = [
    ("eax", X86::EAX), ("ebx", X86::EBX), ("ecx", X86::ECX), ("edx", X86::EDX),
    ("esi", X86::ESI), ("edi", X86::EDI), ("ebp", X86::EBP), ("esp", X86::ESP),
    ("ax", X86::AX), ("bx", X86::BX), ("cx", X86::CX), ("dx", X86::DX),
    ("si", X86::SI), ("di", X86::DI), ("bp", X86::BP), ("sp", X86::SP),
    ("al", X86::AL), ("bl", X86::BL), ("cl", X86::CL), ("dl", X86::DL),
    ("ah", X86::AH), ("bh", X86::BH), ("ch", X86::CH), ("dh", X86::DH),
    ("cs", X86::CS), ("ds", X86::DS), ("es", X86::ES), ("ss", X86::SS),
    ("fs", X86::FS), ("gs", X86::GS), ("flags", X86::FLAGS),
];

#[rustfmt::skip]
const X86_FLAGS: [(&str, u32); 9] = [
    ("cf", 0), ("pf", 2), ("af", 4), ("zf", 6), ("sf", 7), ("tf", 8), ("if", 9), ("df", 10),
    ("of", 11),
];

#[rustfmt::skip]
const ARM_REGISTERS: [(&str, Arm); 16] = [
    ("r0", Arm::R0), ("r1", Arm::R1), ("r2", Arm::R2), ("r3", Arm::R3),
    ("r4", Arm::R4), ("r5", Arm::R5), ("r6", Arm::R6), ("r7", Arm::R7),
    ("r8", Arm::R8), ("r9", Arm::R9), ("r10", Arm::R10), ("r11", Arm::R11),
    ("r12", Arm::R12), ("sp", Arm::SP), ("lr", Arm::LR), ("apsr", Arm::APSR_NZCV),
];

const ARM_FLAGS: [(&str, u32); 4] = [("nf", 31), ("zf", 30), ("cf", 29), ("vf", 28)];

pub fn get(engine: &UnicornEngine<'_>, register: impl Into<i32>) -> u32 {
    engine.reg_read(register).expect("Unicorn has the register") as u32
}

pub fn set(engine: &mut UnicornEngine<'_>, register: impl Into<i32>, value: u32) {
    engine.reg_write(register, value.into()).expect("Unicorn has the register");
}

/// Where Unicorn keeps a register that a [`Model`] names.
#[derive(Clone, Copy)]
pub enum UnicornRegister {
    Whole(i32),
    Bit(i32, u32),
    /// FLAGS, as an 8086 shows it.
    OldFlags,
}

impl UnicornRegister {
    pub fn get(self, engine: &UnicornEngine<'_>) -> u32 {
        match self {
            Self::Whole(register) => get(engine, register),
            Self::Bit(register, bit) => get(engine, register) >> bit & 1,
            Self::OldFlags => get(engine, X86::FLAGS) | ONES_OF_8086,
        }
    }

    pub fn set(self, engine: &mut UnicornEngine<'_>, value: u32) {
        match self {
            Self::Whole(register) => set(engine, register, value),
            Self::Bit(register, bit) => {
                let others = get(engine, register) & !(1 << bit);
                set(engine, register, others | (value & 1) << bit);
            }
            Self::OldFlags => set(engine, X86::FLAGS, value & FLAGS_OF_8086),
        }
    }
}

impl Family {
    pub fn is_x86(self) -> bool {
        self != Self::CortexM
    }

    /// Unicorn's architecture and mode for this family.
    pub fn architecture(self) -> (Arch, Mode) {
        if self.is_x86() {
            (Arch::X86, Mode::MODE_16)
        } else {
            (Arch::ARM, Mode::THUMB | Mode::MCLASS)
        }
    }

    /// A fill byte that ends a translated block at any offset: HLT on x86, or half of BKPT on Arm.
    pub fn filler(self) -> u8 {
        if self.is_x86() { 0xF4 } else { 0xBE }
    }

    /// Where the register with this name is kept.
    pub fn home(self, name: &str) -> Option<UnicornRegister> {
        fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
            table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
        }
        let (whole, bit, flags): (_, _, i32) = match self {
            Self::I8086 if name == "flags" => return Some(UnicornRegister::OldFlags),
            Self::I8086 | Self::I386 => (
                find(&X86_REGISTERS, name).map(i32::from),
                find(&X86_FLAGS, name),
                X86::FLAGS.into(),
            ),
            Self::CortexM => {
                let whole = find(&ARM_REGISTERS, name).map(i32::from);
                (whole, find(&ARM_FLAGS, name), Arm::APSR_NZCV.into())
            }
        };
        whole.map(UnicornRegister::Whole).or(bit.map(|bit| UnicornRegister::Bit(flags, bit)))
    }

    /// The start address to give Unicorn so that it continues from the current instruction.
    pub fn resume_address(self, engine: &UnicornEngine<'_>) -> u64 {
        if self.is_x86() {
            linear(engine, X86::CS, get(engine, X86::IP))
        } else {
            (get(engine, Arm::PC) | THUMB).into()
        }
    }

    pub fn pc(self, engine: &UnicornEngine<'_>) -> Address {
        let pointer = if self.is_x86() { get(engine, X86::IP) } else { get(engine, Arm::PC) };
        self.code_address(engine, pointer)
    }

    pub fn code_address(self, engine: &UnicornEngine<'_>, pointer: u32) -> Address {
        if self.is_x86() { physical(engine, X86::CS, pointer) } else { Address(pointer & !THUMB) }
    }

    pub fn data_address(self, engine: &UnicornEngine<'_>, pointer: u32) -> Address {
        if self.is_x86() { physical(engine, X86::DS, pointer) } else { Address(pointer) }
    }

    #[inline]
    pub fn stack_pointer(self, engine: &UnicornEngine<'_>) -> u32 {
        if self.is_x86() { get(engine, X86::SP) } else { get(engine, Arm::SP) }
    }

    /// The top of the stack, if the stack has grown since its pointer was `before`.
    #[inline]
    pub fn grown_stack(self, engine: &UnicornEngine<'_>, before: u32) -> Option<Address> {
        let now = self.stack_pointer(engine);
        if self.is_x86() {
            ((now.wrapping_sub(before) as i16) < 0).then(|| physical(engine, X86::SS, now))
        } else {
            (now < before).then_some(Address(now))
        }
    }

    pub fn jump(self, engine: &mut UnicornEngine<'_>, pointer: u32) {
        if self.is_x86() {
            set(engine, X86::EIP, pointer & 0xFFFF);
        } else {
            set(engine, Arm::PC, pointer | THUMB);
        }
    }

    /// Does what the CPU does when it is switched on. A Cortex-M takes SP and PC from the start
    /// of the first region.
    pub fn reset(self, engine: &mut UnicornEngine<'_>) {
        let bus = &engine.get_data().bus;
        let Some(table) = bus.map().regions.first().filter(|_| !self.is_x86()) else { return };
        let [sp, pc] = [0, 4].map(|offset| {
            let mut word = [0; 4];
            bus.peek_all(table.range.start + offset, &mut word)
                .map_or(0, |()| u32::from_le_bytes(word))
        });
        set(engine, Arm::SP, sp);
        set(engine, Arm::LR, u32::MAX);
        set(engine, Arm::APSR_NZCV, 0);
        self.jump(engine, pc);
    }

    /// Enters a routine, and gives the address that it will return to.
    pub fn call(self, engine: &mut UnicornEngine<'_>, pointer: u32) -> Result<Address, Trap> {
        let exit = if self.is_x86() {
            push(engine, x86::EXIT).map(|()| x86::EXIT.into())?
        } else {
            set(engine, Arm::LR, ARM_EXIT | THUMB);
            ARM_EXIT
        };
        self.jump(engine, pointer);
        Ok(self.code_address(engine, exit))
    }

    /// Does what RET or `bx lr` would.
    pub fn force_return(self, engine: &mut UnicornEngine<'_>) -> Result<(), Trap> {
        let pointer = if self.is_x86() { pop(engine)?.into() } else { get(engine, Arm::LR) };
        self.jump(engine, pointer);
        Ok(())
    }

    /// Enters an x86 interrupt's handler, which Unicorn leaves to us. It traps if the vector is
    /// unmapped, unwritten or 0000:0000.
    pub fn enter_handler(self, engine: &mut UnicornEngine<'_>, number: u8) -> Result<(), Trap> {
        let word = |engine: &mut UnicornEngine<'_>, offset| {
            load(engine, Address(4 * u32::from(number) + offset))
        };
        let vector = word(engine, 0).ok().zip(word(engine, 2).ok());
        let (offset, segment) = vector
            .filter(|&vector| self.is_x86() && vector != (0, 0))
            .ok_or(Trap::Interrupt(number))?;
        let flags = get(engine, X86::FLAGS);
        let shown = if self == Self::I8086 { UnicornRegister::OldFlags.get(engine) } else { flags };
        for value in [shown, get(engine, X86::CS), get(engine, X86::IP)] {
            push(engine, value as u16)?;
        }
        set(engine, X86::FLAGS, flags & !CLEARED_BY_INTERRUPT);
        set(engine, X86::CS, segment.into());
        self.jump(engine, offset.into());
        Ok(())
    }
}

/// Every register of an x86, with its value.
pub fn x86_state(engine: &UnicornEngine<'_>) -> Vec<(X86, u32)> {
    let registers = X86_REGISTERS.iter().map(|entry| entry.1).chain([X86::EIP]);
    registers.map(|register| (register, get(engine, register))).collect()
}

fn linear(engine: &UnicornEngine<'_>, segment: X86, offset: u32) -> u64 {
    u64::from(get(engine, segment) * 16 + (offset & 0xFFFF))
}

/// The address of an offset in a segment.
pub fn physical(engine: &UnicornEngine<'_>, segment: X86, offset: u32) -> Address {
    engine.get_data().bus.wrap(Address(linear(engine, segment, offset) as u32))
}

fn load(engine: &mut UnicornEngine<'_>, at: Address) -> Result<u16, Trap> {
    let bus = &mut engine.get_data_mut().bus;
    let mut word = [0; 2];
    bus.admit_read(at, word.len())?;
    bus.peek_all(at, &mut word).map(|()| u16::from_le_bytes(word))
}

fn push(engine: &mut UnicornEngine<'_>, value: u16) -> Result<(), Trap> {
    let sp = get(engine, X86::SP).wrapping_sub(2);
    set(engine, X86::SP, sp);
    let top = physical(engine, X86::SS, sp);
    let watch = engine.get_data_mut();
    watch.bus.note_stack(top);
    watch.bus.write_all(top, &value.to_le_bytes())
}

fn pop(engine: &mut UnicornEngine<'_>) -> Result<u16, Trap> {
    let sp = get(engine, X86::SP);
    let value = load(engine, physical(engine, X86::SS, sp))?;
    set(engine, X86::SP, sp + 2);
    Ok(value)
}
