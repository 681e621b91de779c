//! Copies a built-in's native code into memory of its own.

use wasmtime::{Config, Engine, component::Component};

pub fn prepare(_: &mut Config) {}

/// # Safety
///
/// As for [`Component::deserialize`].
pub unsafe fn load(engine: &Engine, native: &'static [u8]) -> wasmtime::Result<Component> {
    unsafe { Component::deserialize(engine, native) }
}
