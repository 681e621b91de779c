//! The built-in plugins. Each is an ordinary component, compiled to native code when this crate is
//! built, so that a run with an empty cache compiles nothing.

mod settings;

use wasmtime::{Engine, component::Component};

static TABLE: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// The component that runs JavaScript plugins. It is not an ecosystem by itself.
const JAVASCRIPT: &str = "javascript";

pub struct Builtin {
    pub id: &'static str,
    /// The digest of the component that `native` was compiled from.
    pub sha256: &'static str,
    /// The text of the plugin's `builtin.toml`.
    pub data: &'static str,
    native: &'static [u8],
}

/// The built-in ecosystems, sorted by id.
pub fn ecosystems() -> impl Iterator<Item = &'static Builtin> {
    TABLE.iter().filter(|builtin| builtin.id != JAVASCRIPT)
}

pub fn javascript_engine() -> Option<&'static Builtin> {
    TABLE.iter().find(|builtin| builtin.id == JAVASCRIPT)
}

/// An engine that can load the built-ins. All other components are compiled for it too.
pub fn engine() -> wasmtime::Result<Engine> {
    Engine::new(&settings::settings(env!("TARGET"))?)
}

impl Builtin {
    pub fn load(&self, engine: &Engine) -> wasmtime::Result<Component> {
        // SAFETY: the bytes are the output of `Engine::precompile_component` in this crate's build
        // script, and are part of the running binary.
        unsafe { Component::deserialize(engine, self.native) }
    }
}
