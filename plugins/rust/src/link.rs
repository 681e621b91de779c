//! The requirements that lead to a folder of the repository, by path or through `[patch]`.

use wasmfold_sdk::{Kind, Plugin, Result, Text, Version};

use crate::{
    Rust,
    manifest::{Dependency, Field, Manifest, Source, Spec},
    store::{Store, inherit},
};

pub struct Link<'a> {
    /// The folder that it leads to.
    pub target: &'a str,
    /// `None` in `[workspace.dependencies]` and `[patch]`, which belong to no crate.
    pub kind: Option<Kind>,
    pub spec: &'a Spec,
    /// The `[patch]` entry that it goes through.
    pub patch: Option<&'a Spec>,
}

/// The links of `manifest`, whose workspace root is `root`.
pub fn links<'a>(
    store: &'a Store,
    manifest: &'a Manifest,
    root: &'a Manifest,
) -> impl Iterator<Item = Result<Link<'a>>> {
    let own = manifest.dependencies.iter().map(|d| Ok((spec(d, root)?, Some(d.kind))));
    let shared = manifest.workspace.iter().flat_map(|table| table.dependencies.values());
    // Cargo reads `[patch]` in the root alone.
    let patches = manifest.patches.values().flatten().filter(|_| manifest.folder == root.folder);
    let unowned = shared.chain(patches.map(|patch| &patch.spec)).map(|spec| Ok((spec, None)));
    own.chain(unowned)
        .filter_map(|found| found.map(|(spec, kind)| resolve(store, root, spec, kind)).transpose())
}

/// What a dependency asks for, in its own words or the workspace's.
pub fn spec<'a>(dependency: &'a Dependency, root: &'a Manifest) -> Result<&'a Spec> {
    match &dependency.spec {
        Field::Own(spec) => Ok(spec),
        Field::Inherited(at) => {
            let key = dependency.key.as_str();
            let name = ["workspace.dependencies.", key].concat();
            inherit(root, at, &name, |table| table.dependencies.get(key))
        }
    }
}

/// No requirement admits every version, prereleases too.
pub fn admits(requirement: Option<&Text>, version: &Version) -> bool {
    requirement.is_none_or(|requirement| Rust::admits(requirement, version) == Some(true))
}

fn resolve<'a>(
    store: &Store,
    root: &'a Manifest,
    spec: &'a Spec,
    kind: Option<Kind>,
) -> Option<Link<'a>> {
    let remote = match &spec.source {
        Source::Path(target) => {
            return Some(Link { target: target.as_ref()?, kind, spec, patch: None });
        }
        Source::Remote(remote) => remote,
    };
    let patches = root.patches.get(spec.name.as_str())?;
    patches.iter().filter(|patch| patch.remote == *remote).find_map(|patch| {
        let Source::Path(Some(target)) = &patch.spec.source else { return None };
        let package = store.package(target).ok()??;
        // Cargo passes over a patch whose version the requirement does not admit.
        admits(spec.requirement.as_ref(), &package.version.as_ref()?.value).then_some(Link {
            target,
            kind,
            spec,
            patch: Some(&patch.spec),
        })
    })
}
