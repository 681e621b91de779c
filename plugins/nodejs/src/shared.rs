//! What a project's root defines for all of its members: catalogs and overrides.

use std::collections::{BTreeMap, HashMap};

use wasmfold_sdk::{
    Text,
    tree::{Node, Value},
};

use crate::{
    manifest::Requirement,
    specifier::{self, split_name},
};

#[derive(Clone, Default)]
pub struct Shared {
    /// The specifiers, by catalog and then by key.
    pub catalogs: BTreeMap<String, BTreeMap<String, Text>>,
    /// By the name that they replace.
    pub overrides: BTreeMap<String, Vec<Override>>,
}

#[derive(Clone)]
pub struct Override {
    pub spec: Text,
    /// The name of the only package whose requirement it replaces.
    parent: Option<String>,
    /// The only range that it replaces.
    pub range: Option<String>,
}

impl Shared {
    pub fn in_manifest(root: &Node) -> Self {
        let mut shared = Self::default();
        shared.add(root);
        ["workspaces", "pnpm"]
            .iter()
            .filter_map(|key| root.get(key))
            .for_each(|map| shared.add(map));
        shared
    }

    /// Adds what a map defines. All four package managers spell these keys alike.
    pub fn add(&mut self, map: &Node) {
        let named = map.get("catalogs").into_iter().flat_map(Node::entries);
        for (name, catalog) in
            named.chain(map.get("catalog").map(|node| (specifier::DEFAULT, node)))
        {
            let entries =
                catalog.entries().filter_map(|(key, node)| Some((key.into(), node.scalar()?)));
            self.catalogs.entry(name.into()).or_default().extend(entries);
        }
        for overrides in ["resolutions", "overrides"].iter().filter_map(|key| map.get(key)) {
            self.add_overrides(overrides, None);
        }
    }

    fn add_overrides(&mut self, map: &Node, outer: Option<&str>) {
        for (key, node) in map.entries() {
            let (parent, selector) = split_selector(key);
            let nested = matches!(node.value(), Value::Map(_));
            if nested {
                self.add_overrides(node, Some(selector));
            }
            let spec = if nested { node.get(".") } else { Some(node) }.and_then(Node::scalar);
            if let Some(spec) = spec.filter(|_| key != ".") {
                let (name, range) =
                    (name_of(selector), split_name(selector).map(|(_, range)| range.into()));
                let parent = parent.or(outer).map(|parent| name_of(parent).into());
                let found = Override { spec, parent, range };
                self.overrides.entry(name.into()).or_default().push(found);
            }
        }
    }

    /// Replaces each override that is `$name` or `catalog:` by the specifier that it refers to.
    pub fn dereference(&mut self, root: &[Requirement]) {
        let mut overrides = std::mem::take(&mut self.overrides);
        let direct: HashMap<_, _> = root.iter().rev().map(|one| (&*one.key, &one.spec)).collect();
        for (name, all) in &mut overrides {
            for Override { spec, .. } in all {
                let own = spec.strip_prefix('$').and_then(|key| direct.get(key).copied());
                let own = own.unwrap_or(spec);
                *spec = self.entry(name, own).map_or(own, |(_, entry)| entry).clone();
            }
        }
        self.overrides = overrides;
    }

    /// The name of the catalog that `spec` refers to, and its entry for `key`.
    pub fn entry(&self, key: &str, spec: &str) -> Option<(&str, &Text)> {
        let (name, catalog) = self.catalogs.get_key_value(specifier::catalog(spec)?)?;
        Some((name, catalog.get(key)?))
    }

    /// The overrides that may replace a requirement on `key` in the package named `user`.
    pub fn overriding(&self, user: Option<&str>, key: &str) -> impl Iterator<Item = &Override> {
        let all = self.overrides.get(key).into_iter().flatten();
        all.filter(move |one| one.applies_in(user))
    }
}

impl Override {
    /// Whether it may replace a requirement of the package named `user`.
    pub fn applies_in(&self, user: Option<&str>) -> bool {
        self.parent.is_none() || self.parent.as_deref() == user
    }

    /// Whether it replaces `spec` by Yarn's rule, which compares the text.
    pub fn selects(&self, spec: &str) -> bool {
        self.range
            .as_deref()
            .is_none_or(|range| specifier::without_npm(range) == specifier::without_npm(spec))
    }
}

/// The name of the package that an override's key replaces.
pub fn overridden(key: &str) -> &str {
    name_of(split_selector(key).1)
}

fn name_of(selector: &str) -> &str {
    split_name(selector).map_or(selector, |(name, _)| name)
}

/// Splits pnpm's `parent>name` and Yarn's `parent/name` and `**/name`.
fn split_selector(key: &str) -> (Option<&str>, &str) {
    let is_separator = |&(at, mark): &(usize, &str)| match mark {
        ">" => !key[..at].ends_with([' ', '|', '@', ':']),
        _ => !key[..at].rsplit(['/', '>']).next().is_some_and(|scope| scope.starts_with('@')),
    };
    match key.rmatch_indices(['>', '/']).find(is_separator) {
        Some((at, _)) => (Some(&key[..at]).filter(|parent| *parent != "**"), &key[at + 1..]),
        None => (None, key),
    }
}
