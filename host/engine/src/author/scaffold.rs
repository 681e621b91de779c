//! `plugin new`.

use std::path::Path;

use wasmfold_core::Result;

use crate::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
}

pub fn create(_: &Session, _: &str, _: &Path, _: Language) -> Result<Vec<String>> {
    Ok(Vec::new())
}
