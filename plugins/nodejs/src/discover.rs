//! Finds the packages that `init` and `config sync` offer.

use std::{collections::BTreeSet, rc::Rc};

use wasmfold_sdk::{Context, Member, Result, path};

use crate::{
    manifest::{Manifest, Manifests},
    project::{PNPM_WORKSPACE, Project},
};

/// Folders in which a manifest is a sample or a copy, unless a workspace lists it.
const STRAY: &[&str] = &[
    "__fixtures__",
    "__tests__",
    "bower_components",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "node_modules",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
    "third_party",
    "vendor",
];

pub fn members(cx: &Context) -> Result<Vec<Member>> {
    let manifests = Manifests::new(cx);
    let mut found = match Project::workspace(&manifests, ".")? {
        Some(project) => project.members(&manifests),
        None => outermost(&manifests)?,
    };
    found.sort_by(|a, b| a.folder.cmp(&b.folder));
    found.dedup_by(|a, b| a.folder == b.folder);
    Ok(found.iter().map(|manifest| member(cx, manifest)).collect())
}

/// With no workspace at the root: each workspace that is in no other, and each package that is in
/// no other package.
fn outermost(manifests: &Manifests) -> Result<Vec<Rc<Manifest>>> {
    let cx = manifests.cx;
    let pnpm = cx.list_files(&format!("**/{PNPM_WORKSPACE}"))?;
    let is_stray = |name: &str| STRAY.contains(&name) || name.starts_with('.');
    let paths =
        manifests.paths()?.iter().chain(&pnpm).filter(|path| !path.split('/').any(is_stray));
    let folders: BTreeSet<_> = paths.map(|file| path::parent(file)).collect();
    let (mut found, mut workspaces) = (Vec::new(), BTreeSet::new());
    for &folder in &folders {
        let above = || path::ancestors(folder).skip(1);
        if above().any(|outer| workspaces.contains(outer)) {
            continue;
        }
        let members = Project::workspace(manifests, folder).and_then(|project| match project {
            Some(project) => {
                workspaces.insert(folder);
                Ok(project.members(manifests))
            }
            None if above().any(|outer| folders.contains(outer)) => Ok(Vec::new()),
            None => Ok(vec![manifests.get(folder)?]),
        });
        match members {
            Ok(members) => found.extend(members),
            Err(error) if folder == "." => return Err(error),
            Err(error) => cx.report(error.into_warning()),
        }
    }
    Ok(found)
}

fn member(cx: &Context, manifest: &Manifest) -> Member {
    let mut member = Member::new(&manifest.folder, manifest.name.as_deref());
    let version = manifest.parsed_version();
    member.versioned = matches!(version, Some(Ok(_)));
    member.publishable = manifest.is_publishable();
    if let Some(Err(error)) = version {
        cx.report(error.into_warning());
    }
    member
}
