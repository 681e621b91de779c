//! The built-in plugins. Each is an ordinary component, compiled to native code when this crate is
//! built, so that a run with an empty cache compiles nothing.

#[cfg_attr(all(target_os = "linux", target_arch = "x86_64"), path = "in_place.rs")]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), path = "copied.rs")]
mod code;
mod settings;

use std::{
    borrow::Cow,
    io::{self, Read},
    ops::Range,
};

use lzma_rust2::Lzma2Reader;
use wasmtime::{Engine, component::Component};

use crate::settings::{ARCHIVE_WINDOW, JAVASCRIPT};

static TABLE: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// All components as one stream, which is seldom needed. It is compressed against the code of
/// [`JAVASCRIPT`], which has that component's large tables too.
static COMPONENTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/components"));

/// The code that is not compressed. The rest is compressed against it.
static PLAIN: &Pages<[u8]> = &Pages(*include_bytes!(concat!(env!("OUT_DIR"), "/plain")));

pub struct Builtin {
    pub id: &'static str,
    /// The digest of the component that its code was compiled from.
    pub sha256: &'static str,
    /// The text of `components/ID.toml`.
    pub data: &'static str,
    /// Where the component is in [`COMPONENTS`], once that is unpacked.
    wasm: Range<u64>,
    code: Code,
}

enum Code {
    /// Its place in [`PLAIN`], which starts on a page of its own.
    Plain(Range<usize>),
    /// With its length once it is unpacked.
    Compressed(&'static [u8], usize),
}

#[repr(C, align(4096))]
struct Pages<T: ?Sized>(T);

/// The built-in ecosystems, sorted by id.
pub fn ecosystems() -> impl Iterator<Item = &'static Builtin> {
    TABLE.iter().filter(|builtin| builtin.id != JAVASCRIPT)
}

pub fn javascript_engine() -> Option<&'static Builtin> {
    TABLE.iter().find(|builtin| builtin.id == JAVASCRIPT)
}

/// An engine that can load the built-ins. All other components are compiled for it too.
pub fn engine() -> wasmtime::Result<Engine> {
    let mut config = settings::settings(env!("TARGET"))?;
    code::prepare(&mut config);
    Engine::new(&config)
}

/// An engine for a process with little address space. The usual one reserves 4 GiB for each memory,
/// so that its code needs no bounds checks. This one has the checks, which are slower, and moves a
/// memory as it grows. A built-in must be compiled for it, from [`Builtin::wasm`].
pub fn compact_engine() -> wasmtime::Result<Engine> {
    let mut config = settings::settings(env!("TARGET"))?;
    config
        .memory_reservation(0)
        .memory_reservation_for_growth(32 << 20)
        .memory_guard_size(64 << 10);
    Engine::new(&config)
}

impl Builtin {
    /// The component itself, which has to be unpacked.
    pub fn wasm(&self) -> io::Result<Vec<u8>> {
        let reference = javascript_engine().ok_or(io::ErrorKind::NotFound)?.native()?;
        let stream = Lzma2Reader::new(COMPONENTS, ARCHIVE_WINDOW, Some(&reference));
        let mut stream = stream.take(self.wasm.end);
        io::copy(&mut stream.by_ref().take(self.wasm.start), &mut io::sink())?;
        let mut wasm = Vec::new();
        stream.read_to_end(&mut wasm).map(|_| wasm)
    }

    pub fn load(&self, engine: &Engine) -> wasmtime::Result<Component> {
        // SAFETY: the bytes are the output of `Engine::precompile_component` in this crate's build
        // script, and come from the running binary.
        match self.native()? {
            Cow::Borrowed(native) => unsafe { code::load(engine, native) },
            Cow::Owned(native) => unsafe { Component::deserialize(engine, native) },
        }
    }

    fn native(&self) -> io::Result<Cow<'static, [u8]>> {
        match &self.code {
            Code::Plain(place) => Ok(PLAIN.0[place.clone()].into()),
            &Code::Compressed(bytes, length) => {
                let mut native = vec![0; length];
                zstd::Decoder::with_ref_prefix(bytes, &PLAIN.0)?.read_exact(&mut native)?;
                Ok(native.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    #[test]
    fn each_component_unpacks_whole_and_its_code_loads() {
        let engine = super::engine().unwrap();
        for builtin in super::TABLE {
            assert_eq!(hex::encode(Sha256::digest(builtin.wasm().unwrap())), builtin.sha256);
            builtin.load(&engine).unwrap();
        }
    }
}
