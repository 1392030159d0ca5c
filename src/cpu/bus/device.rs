//! Accesses to devices: registers at ports or addresses.
//!
//! The bus itself implements only constants, latches and character output. Any other register is
//! *served* by the host: the first try at an access traps, as a page fault does, and the
//! instruction runs again once the host has answered.

use std::cell::RefMut;

use super::{Bus, Console};
use crate::cpu::{Device, Handler, Input, Model, Output, Trap};
use crate::image::Address;

/// Where a device's register lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceSite {
    /// An I/O port, by the full number that the CPU outputs, even if the device decodes only its
    /// low byte.
    Port(u16),
    Memory(Address),
}

/// An access that waits for the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceAccess {
    pub handler: Handler,
    /// The first byte of the register.
    pub site: DeviceSite,
    /// The value of a write.
    pub written: Option<u32>,
}

impl DeviceSite {
    /// The site as messages name it for this CPU: "port 10", "address D011".
    pub fn listed(self, model: &Model) -> String {
        match self {
            Self::Port(port) => format!("port {port:02X}"),
            Self::Memory(at) => format!("address {}", model.listed(at)),
        }
    }
}

impl Bus {
    /// The guest reads a port.
    pub fn input(&self, port: u16) -> Result<u8, Trap> {
        self.input_decoded(port, port)
    }

    /// The guest reads the device at port `decoded`. `whole` is the full number that the CPU put
    /// out.
    pub fn input_decoded(&self, decoded: u16, whole: u16) -> Result<u8, Trap> {
        let device = self.map.ports.get(&decoded).ok_or(Trap::Port(decoded))?;
        self.last_device_read.set(Some(DeviceSite::Port(decoded)));
        let value = self.read_device(device, DeviceSite::Port(whole), 0);
        value.ok_or(Trap::Port(decoded))
    }

    /// The guest writes to a port.
    pub fn output(&mut self, port: u16, value: u8) -> Result<(), Trap> {
        let device = *self.map.ports.get(&port).ok_or(Trap::Port(port))?;
        self.write_device(&device, DeviceSite::Port(port), value.into()).ok_or(Trap::Port(port))
    }

    /// The guest reads a byte of a device. `None` if there is no device at the address.
    pub fn read_mapped(&self, at: Address) -> Option<Result<u8, Trap>> {
        let (register, device) = self.map.device(at)?;
        self.last_device_read.set(Some(DeviceSite::Memory(register)));
        let value = self.read_device(&device, DeviceSite::Memory(register), at.0 - register.0);
        Some(value.ok_or(Trap::UnmappedRead(at)))
    }

    /// The guest writes all or part of a device's register. `None` if there is no device at the
    /// address, or its registers are narrower than `size`.
    pub fn write_mapped(&mut self, at: Address, size: u32, value: u32) -> Option<Result<(), Trap>> {
        let (register, device) = self.map.device(at).filter(|(_, it)| it.width >= size)?;
        let site = DeviceSite::Memory(register);
        if !self.served.iter().any(|(access, _)| access.site == site && access.written.is_some()) {
            let bytes = (0..size).zip(value.to_le_bytes());
            bytes.for_each(|(offset, byte)| self.store(at + offset, byte));
        }
        let value = value & u32::MAX >> (32 - 8 * size);
        Some(self.write_device(&device, site, value).ok_or(Trap::UnmappedWrite(at)))
    }

    /// Byte number `offset` of a register; `None` if the host must be asked first.
    fn read_device(&self, device: &Device, site: DeviceSite, offset: u32) -> Option<u8> {
        match (device.input, site) {
            (Input::Constant(value), _) => Some(value),
            (Input::Latch, DeviceSite::Memory(register)) => Some(self.byte(register + offset)),
            (Input::Latch, DeviceSite::Port(_)) => Some(0),
            (Input::Served { handler, .. }, _) => {
                let value = self.answer_to(DeviceAccess { handler, site, written: None })?;
                Some((value >> (8 * offset)) as u8)
            }
        }
    }

    /// Writes to a device. `None` if the host must serve the write first.
    fn write_device(&mut self, device: &Device, site: DeviceSite, value: u32) -> Option<()> {
        match device.output {
            Output::Ignored => {}
            Output::Character => self.console.get_mut().print(value as u8),
            Output::Served(handler) => {
                self.answer_to(DeviceAccess { handler, site, written: Some(value) })?;
            }
        }
        Some(())
    }

    /// The host's answer to an access by the current instruction. If there is none yet, the access
    /// is recorded for the host to serve.
    fn answer_to(&self, access: DeviceAccess) -> Option<u32> {
        let served = self
            .served
            .iter()
            .find(|(it, _)| (it.handler, it.site) == (access.handler, access.site));
        if served.is_none() {
            self.unserved.set(Some(access));
        }
        served.map(|&(_, value)| value)
    }

    /// The device access that caused the last trap, if that trap was only a request to the host.
    pub fn unserved_access(&self) -> Option<DeviceAccess> {
        self.unserved.get()
    }

    /// Answers an access, for the next try of its instruction.
    pub fn serve(&mut self, access: DeviceAccess, value: u32) {
        self.served.push((access, value));
    }

    /// Whether the host has answered device accesses for the instruction that is about to be
    /// retried.
    #[inline]
    pub fn has_answers(&self) -> bool {
        !self.served.is_empty()
    }

    /// Forgets the access that trapped, since the host has been told of it.
    pub fn clear_unserved(&mut self) {
        self.unserved.set(None);
    }

    /// Forgets the answers, since their instruction has run or never will.
    #[inline]
    pub fn clear_answers(&mut self) {
        self.served.clear();
    }

    /// The last device that the guest has read since the previous call, if any.
    pub fn take_last_device_read(&self) -> Option<DeviceSite> {
        self.last_device_read.take()
    }

    /// The console, for the host to type on and read.
    pub fn console(&self) -> RefMut<'_, Console> {
        self.console.borrow_mut()
    }
}
