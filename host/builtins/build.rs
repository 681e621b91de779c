//! Compiles each file of `components/` to native code, and writes the table that embeds them.
//!
//! Cargo runs this again, in another folder, for clippy and for each profile. With
//! `WASMFOLD_NATIVE_CACHE` set to a folder, all of those runs share one compilation.

#[path = "src/settings.rs"]
mod settings;

use std::{
    collections::{BTreeMap, HashMap},
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
};

use lzma_rust2::{Lzma2Options, Lzma2Writer};
use sha2::{Digest, Sha256};
use zstd::{Encoder, zstd_safe::CParameter};

use crate::settings::{ARCHIVE_WINDOW, JAVASCRIPT};

/// Their code is embedded as it is. All other code is compressed, less what these have too. Most runs
/// load one of the first two. The third has the SDK's code as the other small components have it.
const PLAIN: [&str; 3] = ["nodejs", "rust", "deno"];

/// Each of those starts on a page of its own.
const PAGE: usize = 4096;

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed=components");
    let (target, out) = (env::var("TARGET")?, PathBuf::from(env::var("OUT_DIR")?));
    println!("cargo::rustc-env=TARGET={target}");
    let engine = wasmtime::Engine::new(&settings::settings(&target)?)?;
    let cache = env::var_os("WASMFOLD_NATIVE_CACHE").map_or(out.clone(), PathBuf::from);
    fs::create_dir_all(&cache)?;

    let entries = fs::read_dir("components")?.map(|entry| entry.map(|entry| entry.path()));
    let mut paths = entries.collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wasm"));
    // A component is unpacked with all that come before it, so the commonest go first.
    paths.sort_by_key(|path| {
        let id = path.file_stem().unwrap_or_default();
        (!PLAIN.iter().any(|plain| id == *plain), id == JAVASCRIPT, path.clone())
    });

    let native_of =
        |id: &str| precompiled(&engine, &fs::read(format!("components/{id}.wasm"))?, &cache);
    let (mut plain, mut places) = (Vec::new(), HashMap::new());
    for id in PLAIN {
        let start = plain.len();
        plain.extend(native_of(id)?);
        places.insert(id, start..plain.len());
        plain.resize(plain.len().next_multiple_of(PAGE), 0);
    }
    fs::write(out.join("plain"), &plain)?;

    let (mut table, mut components) = (BTreeMap::new(), Vec::new());
    for path in paths {
        let id = path.file_stem().unwrap_or_default().display().to_string();
        let wasm = fs::read(&path)?;
        let sha256 = hex::encode(Sha256::digest(&wasm));
        let code = if let Some(place) = places.get(id.as_str()) {
            format!("Code::Plain({place:?})")
        } else {
            let (native, file) = (native_of(&id)?, out.join(&id));
            fs::write(&file, compressed(&native, &plain)?)?;
            format!("Code::Compressed(include_bytes!({file:?}), {})", native.len())
        };
        let data = path.with_extension("toml");
        let data = if data.exists() { fs::read_to_string(data)? } else { String::new() };
        let place = components.len()..components.len() + wasm.len();
        components.extend(wasm);
        let row = format!(
            "Builtin {{ id: {id:?}, sha256: {sha256:?}, data: {data:?}, wasm: {place:?}, code: {code} }},\n"
        );
        table.insert(id, row);
    }
    fs::write(out.join("components"), archived(&components, native_of(JAVASCRIPT)?)?)?;
    let table = String::from_iter(table.into_values());
    Ok(fs::write(out.join("table.rs"), format!("&[{table}]"))?)
}

/// A component's code, compiled under the engine's settings.
fn precompiled(engine: &wasmtime::Engine, wasm: &[u8], cache: &Path) -> wasmtime::Result<Vec<u8>> {
    let mut hasher = DefaultHasher::new();
    (engine.precompile_compatibility_hash(), wasm).hash(&mut hasher);
    let path = cache.join(format!("{:016x}.cwasm", hasher.finish()));
    if !path.exists() {
        let draft = path.with_extension(std::process::id().to_string());
        fs::write(&draft, engine.precompile_component(wasm)?)?;
        fs::rename(draft, &path)?;
    }
    Ok(fs::read(path)?)
}

/// Only a release build takes the time to compress well.
fn is_hurried() -> bool {
    env::var_os("OPT_LEVEL").is_some_and(|level| level == "0")
}

/// In a form that is quick to unpack.
fn compressed(bytes: &[u8], reference: &[u8]) -> io::Result<Vec<u8>> {
    let level = if is_hurried() { 1 } else { 19 };
    let mut encoder = Encoder::with_ref_prefix(Vec::new(), level, reference)?;
    encoder.set_parameter(CParameter::WindowLog(24))?;
    encoder.set_pledged_src_size(Some(bytes.len() as u64))?;
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// In a form that is a tenth smaller, and slow to unpack.
fn archived(bytes: &[u8], reference: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut options = Lzma2Options::with_preset(if is_hurried() { 0 } else { 9 });
    let lzma = &mut options.lzma_options;
    (lzma.dict_size, lzma.preset_dict) = (ARCHIVE_WINDOW, Some(reference));
    // WebAssembly has no alignment.
    (lzma.pb, lzma.lc) = (0, 4);
    let mut encoder = Lzma2Writer::new(Vec::new(), options);
    encoder.write_all(bytes)?;
    encoder.finish()
}
