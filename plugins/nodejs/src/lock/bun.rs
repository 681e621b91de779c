//! `bun.lock`, versions 0 to 2.

use std::collections::HashMap;

use wasmfold_sdk::{
    File, Result, path,
    tree::{self, Node},
};

use super::{
    Format, Source, Unsupported, Update,
    update::{requirements, section},
};
use crate::{
    manifest::Manifest,
    specifier::{self, split_name},
};

struct Lock<'a> {
    folder: &'a str,
    root: Node<'a>,
    /// By the names from the top of the tree down to the package, joined with `/`.
    installed: HashMap<String, Source>,
}

pub fn parse(file: &File) -> Result<Box<dyn Format + '_>> {
    let root = tree::json(file)?;
    let version = root.get("lockfileVersion").and_then(Node::scalar);
    if !matches!(version.as_deref(), Some("0" | "1" | "2")) {
        return Ok(Unsupported::version(version.as_deref(), true));
    }
    let folder = path::parent(file.path());
    let sources = section(&root, "packages").map(|(place, record)| {
        let resolution = record.items().first().and_then(Node::as_str).and_then(split_name);
        let source = match resolution.and_then(|(_, rest)| rest.split_once(':')) {
            Some(("workspace" | "file" | "root", written)) => Source::at(folder, written),
            _ => Source::Elsewhere,
        };
        (place.into(), source)
    });
    Ok(Box::new(Lock { folder, installed: sources.collect(), root }))
}

impl Lock<'_> {
    /// Looks under the package at `place`, then under each one above it.
    fn find(&self, place: &str, key: &str) -> Option<&Source> {
        let is_scope =
            |place: &str| place.rsplit('/').next().is_some_and(|last| last.starts_with('@'));
        let mut places = path::ancestors(place).filter(|place| !is_scope(place));
        places.find_map(|place| self.installed.get(&path::child(place, key)))
    }
}

impl Format for Lock<'_> {
    fn source(&self, user: Option<&Manifest>, key: &str, _spec: &str) -> Option<&Source> {
        let member = user.filter(|user| user.folder != self.folder);
        self.find(member.and_then(|member| member.name.as_deref()).unwrap_or("."), key)
    }

    fn follow(&self, update: &mut Update) -> Result<()> {
        for (written, record) in section(&self.root, "workspaces") {
            if let Some(folder) = update.resolve(written) {
                update.manifest(&folder, record)?;
            }
        }
        update.requirements(update.overrides(), section(&self.root, "overrides"))?;
        update.requirements(update.catalog(specifier::DEFAULT), section(&self.root, "catalog"))?;
        for (name, catalog) in section(&self.root, "catalogs") {
            update.requirements(update.catalog(name), catalog.entries())?;
        }
        for (place, record) in section(&self.root, "packages") {
            for details in record.items() {
                if let Some(Source::Folder(folder)) = self.installed.get(place) {
                    update.manifest(folder, details)?;
                    continue;
                }
                for (key, spec) in requirements(details) {
                    update.foreign(
                        place,
                        key,
                        spec.as_str().unwrap_or_default(),
                        self.find(place, key),
                    );
                }
            }
        }
        Ok(())
    }
}
