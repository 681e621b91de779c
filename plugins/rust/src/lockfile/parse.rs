//! Reads a `Cargo.lock` one table at a time, so that a large one takes little memory.

use std::ops::Range;

use wasmfold_sdk::{
    File, Result, Text, Version,
    tree::{self, Node, Value},
};

use super::Reference;

#[derive(Default)]
pub struct Lockfile {
    pub entries: Vec<Entry>,
    pub unused_patches: Vec<Entry>,
    /// Format 1 has a source in every reference. Its mark is the checksums in `[metadata]`.
    pub always_source: bool,
}

pub struct Entry {
    /// From its header to its last value.
    pub span: Range<usize>,
    pub name: Text,
    pub version: Version,
    /// The version's place.
    pub written: Text,
    /// `None` for a crate that is reached by path.
    pub source: Option<Text>,
    /// The items of `dependencies` that have a wanted name.
    pub references: Vec<Text>,
}

impl Lockfile {
    pub fn parse(file: &File, wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let mut lockfile = Self::default();
        for span in tables(file) {
            let headed = file.text()[span.clone()].trim_start().starts_with('[');
            let table = tree::toml_part(file, span.clone())?;
            let entry = |list: &Node| match list.items() {
                [table] if headed => Entry::parse(table, span.clone(), &wanted),
                _ => Err(list.error("lockfile-format", "Cargo does not write entries in this way")),
            };
            for (key, node) in table.entries() {
                match (key, node.value()) {
                    ("version", Value::Literal("3" | "4")) => {}
                    ("package", _) => lockfile.entries.push(entry(node)?),
                    ("patch", _) => lockfile.unused_patches.push(entry(node.require("unused")?)?),
                    ("metadata", _) => {
                        let mut keys = node.entries();
                        lockfile.always_source = keys.any(|(key, _)| key.starts_with("checksum "));
                    }
                    _ => {
                        let message = format!("this `{key}` is not that of formats 1 to 4");
                        return Err(node.error("lockfile-format", message));
                    }
                }
            }
        }
        Ok(lockfile)
    }
}

impl Entry {
    fn parse(table: &Node, span: Range<usize>, wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let written = table.require("version")?.text()?;
        let items = table.get("dependencies").map_or(&[][..], Node::items).iter();
        let items =
            items.filter(|item| item.as_str().is_none_or(|r| wanted(Reference::parse(r).name)));
        Ok(Self {
            span,
            name: table.require("name")?.text()?,
            version: written.version()?,
            written,
            source: table.get("source").map(Node::text).transpose()?,
            references: items.map(Node::text).collect::<Result<_>>()?,
        })
    }

    /// The source as a reference spells it: a Git source has no commit there.
    pub fn short_source(&self) -> Option<&str> {
        self.source.as_ref()?.split('#').next()
    }
}

/// The text before the first header, then each table, without the blank lines after it.
fn tables(file: &File) -> Vec<Range<usize>> {
    let mut at = file.body().start;
    let (mut tables, mut table) = (Vec::new(), at..at);
    for line in file.text()[at..].split_inclusive('\n') {
        let content = line.trim_ascii();
        if content.starts_with('[') {
            tables.push(std::mem::replace(&mut table, at..at));
        }
        if !content.is_empty() {
            table.end = at + line.trim_ascii_end().len();
        }
        at += line.len();
    }
    tables.push(table);
    tables
}
