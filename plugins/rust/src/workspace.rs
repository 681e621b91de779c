//! Which crates belong to a workspace, by Cargo's rules.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    rc::Rc,
};

use glob::{MatchOptions, Pattern};
use wasmfold_sdk::{Diagnostic, Result, Text, path};

use crate::{
    link,
    manifest::{Manifest, Source},
    store::{MANIFEST, Store},
};

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The manifests of one or more workspaces, and what is wrong with them.
#[derive(Default)]
pub struct Workspaces {
    /// Roots and members, by folder.
    pub manifests: BTreeMap<String, Rc<Manifest>>,
    /// The `members` entries that name a folder with no manifest in view.
    pub absent: Vec<Text>,
    /// Each problem once, however many crates it affects.
    pub problems: Vec<Diagnostic>,
    roots: BTreeSet<String>,
    reported: HashSet<String>,
}

impl Workspaces {
    /// The workspaces that the manifests in `folders` belong to.
    pub fn around<'a>(store: &Store, folders: impl IntoIterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        for folder in folders {
            let Some(manifest) = found.check(store.manifest(folder)).flatten() else { continue };
            if let Some(root) = found.check(store.root(&manifest))
                && found.roots.insert(root.folder.clone())
            {
                found.add_members(store, &root);
            }
            found.manifests.insert(folder.into(), manifest);
        }
        found
    }

    /// Gives the value of `result`, or records its error.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        if self.reported.insert(format!("{error:?}")) {
            self.problems.push(error);
        }
        None
    }

    fn add_members(&mut self, store: &Store, root: &Rc<Manifest>) {
        let Some(table) = &root.workspace else {
            self.manifests.insert(root.folder.clone(), root.clone());
            return;
        };
        let mut pending = vec![root.folder.clone()];
        for entry in &table.members {
            let Some(folders) = self.check(expand(store, &root.folder, entry)) else { continue };
            if folders.is_empty() && !entry.contains(WILDCARDS) {
                self.absent.push(entry.clone());
            }
            pending.extend(folders.into_iter().filter(|folder| !table.excludes(folder)));
        }
        let belongs = |manifest: &Rc<Manifest>| Ok(store.root(manifest)?.folder == root.folder);
        let mut seen = HashSet::new();
        while let Some(folder) = pending.pop() {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let Some(manifest) = self.check(store.manifest(&folder)).flatten() else { continue };
            if self.check(belongs(&manifest)) != Some(true) {
                continue;
            }
            let specs = manifest.dependencies.iter().filter_map(|d| link::spec(d, root).ok());
            for spec in specs {
                let Source::Path(Some(target)) = &spec.source else { continue };
                if seen.contains(target) || table.excludes(target) {
                    continue;
                }
                // A crate outside the root's folder joins only by pointing at the root.
                let points_here =
                    || matches!(store.manifest(target), Ok(Some(m)) if belongs(&m) == Ok(true));
                if path::inside(&root.folder, target).is_some() || points_here() {
                    pending.push(target.clone());
                }
            }
            self.manifests.insert(folder, manifest);
        }
    }
}

/// The folders with a manifest that one `members` entry names.
fn expand(store: &Store, root: &str, entry: &Text) -> Result<Vec<String>> {
    if !entry.contains(WILDCARDS) {
        let exists = |folder: &String| !matches!(store.manifest(folder), Ok(None));
        return Ok(path::join(root, entry).into_iter().filter(exists).collect());
    }
    let Some(folders) = path::join(&Pattern::escape(root), entry) else { return Ok(Vec::new()) };
    let glob = path::child(&folders, MANIFEST);
    let pattern = Pattern::new(&glob).map_err(|error| {
        entry
            .error("invalid-glob", format!("`{entry}` is not a glob: {}", error.msg))
            .help("Write a folder, or a pattern such as `crates/*`.")
    })?;
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let prefix = glob.split(WILDCARDS).next().unwrap_or_default();
    let listing = store.listing()?;
    Ok(listing[listing.partition_point(|file| file.as_str() < prefix)..]
        .iter()
        .take_while(|file| file.starts_with(prefix))
        .filter(|file| pattern.matches_with(file, options))
        .map(|file| path::parent(file).into())
        .collect())
}
