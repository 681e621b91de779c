//! `package-lock.json` and `npm-shrinkwrap.json`, versions 2 and 3.

use std::collections::HashMap;

use wasmfold_sdk::{
    File, Result, path,
    tree::{self, Node},
};

use super::{
    Format, Source, Unsupported, Update,
    update::{requirements, section},
};
use crate::{links::Owner, manifest::Manifest};

const INSTALLED: &str = "node_modules/";

struct Lock<'a> {
    folder: &'a str,
    root: Node<'a>,
    /// By the name installed, then by the folder, from the repository's root, that it is installed in.
    installed: HashMap<String, HashMap<String, Source>>,
}

pub fn parse(file: &File) -> Result<Box<dyn Format + '_>> {
    let root = tree::json(file)?;
    let version = root.get("lockfileVersion").and_then(Node::scalar);
    if !matches!(version.as_deref(), Some("2" | "3")) {
        return Ok(Unsupported::version(version.as_deref(), true));
    }
    let folder = path::parent(file.path());
    let mut installed = HashMap::<_, HashMap<_, _>>::new();
    for (location, record) in section(&root, "packages") {
        if let Some((parent, name)) = location.rsplit_once(INSTALLED)
            && let Some(parent) = path::join(folder, parent)
        {
            installed.entry(name.into()).or_default().insert(parent, source(folder, record));
        }
    }
    Ok(Box::new(Lock { folder, root, installed }))
}

/// An installed package is a link to a folder, a copy of one, or neither.
fn source(folder: &str, record: &Node) -> Source {
    let resolved = record.get("resolved").and_then(Node::as_str);
    let local =
        if is_link(record) { resolved } else { resolved.and_then(|url| url.strip_prefix("file:")) };
    local.map_or(Source::Elsewhere, |written| Source::at(folder, written))
}

fn is_link(record: &Node) -> bool {
    record.get("link").and_then(Node::as_bool) == Some(true)
}

impl Lock<'_> {
    /// Looks in each `node_modules` from `folder` upwards, as Node does.
    fn find(&self, folder: &str, key: &str) -> Option<&Source> {
        let places = self.installed.get(key)?;
        path::ancestors(folder).find_map(|folder| places.get(folder))
    }
}

impl Format for Lock<'_> {
    fn source(&self, user: Option<&Manifest>, key: &str, _spec: &str) -> Option<&Source> {
        self.find(user.map_or(self.folder, |user| &user.folder), key)
    }

    fn follow(&self, update: &mut Update) -> Result<()> {
        update.version(self.folder, self.root.get("version"))?;
        for (location, record) in section(&self.root, "packages") {
            let Some(folder) = update.resolve(location) else { continue };
            let specs =
                || requirements(record).filter_map(|(key, spec)| Some((key, spec.as_str()?)));
            match (location.rsplit_once(INSTALLED), source(self.folder, record)) {
                (None, _) => {
                    update.manifest(&folder, record)?;
                    let is_copy = |key| matches!(self.find(&folder, key), Some(Source::Elsewhere));
                    specs()
                        .filter(|(key, _)| is_copy(key))
                        .for_each(|(key, _)| update.registry_copy(&folder, key));
                }
                (Some(_), Source::Folder(original)) => update.manifest(&original, record)?,
                (Some((_, name)), Source::Elsewhere) => {
                    specs().for_each(|(key, spec)| {
                        update.foreign(name, key, spec, self.find(&folder, key))
                    });
                }
            }
        }
        follow_legacy(&self.root, update)
    }
}

/// Version 2 repeats the tree in the layout of version 1.
fn follow_legacy(parent: &Node, update: &mut Update) -> Result<()> {
    for (_, record) in section(parent, "dependencies") {
        let written = record
            .get("version")
            .and_then(Node::as_str)
            .and_then(|spec| spec.strip_prefix("file:"));
        if let Some(folder) = written.and_then(|written| update.resolve(written)) {
            update
                .requirements(Owner::Manifest { folder: &folder }, section(record, "requires"))?;
        }
        follow_legacy(record, update)?;
    }
    Ok(())
}
