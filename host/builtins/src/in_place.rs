//! Runs a built-in's native code where it lies in the binary, so that only the pages which it uses
//! are ever touched. Other platforms sign their code or need caches flushed, and so get a copy.

use std::{
    collections::BTreeSet,
    io,
    ptr::NonNull,
    sync::{Arc, Mutex},
};

use wasmtime::{Config, CustomCodeMemory, Engine, component::Component};

use crate::Pages;

pub fn prepare(config: &mut Config) {
    config.with_custom_code_memory(Some(Arc::new(Protector)));
}

/// # Safety
///
/// As for [`Component::deserialize`].
pub unsafe fn load(engine: &Engine, native: &'static [u8]) -> wasmtime::Result<Component> {
    // Wasmtime knows code by its address, so a second component needs a copy.
    static USED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    if !USED.lock().expect("no thread panics").insert(native.as_ptr().addr()) {
        return unsafe { Component::deserialize(engine, native) };
    }
    // SAFETY: the bytes are a constant, so they outlive the component and never change.
    unsafe { Component::deserialize_raw(engine, NonNull::from(native)) }
}

/// Wasmtime asks it for all code, that of other components too.
struct Protector;

impl CustomCodeMemory for Protector {
    fn required_alignment(&self) -> usize {
        align_of::<Pages<()>>()
    }

    fn publish_executable(&self, start: *const u8, length: usize) -> wasmtime::Result<()> {
        let protection = libc::PROT_READ | libc::PROT_EXEC;
        // SAFETY: these are whole pages that hold only code. They stay readable, and nothing writes them.
        match unsafe { libc::mprotect(start.cast_mut().cast(), length, protection) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error().into()),
        }
    }

    /// A built-in's pages are never written, and any other code is about to be unmapped.
    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}
