//! Finds the packages that `init` and `config sync` offer.

use std::{collections::BTreeSet, rc::Rc};

use wasmfold_sdk::{Context, Member, Result, path};

use crate::{
    manifest::{self, Manifest, Manifests},
    project::{PNPM_WORKSPACE, Project},
};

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
    let mut files = cx.list_files(manifest::PATTERNS[0])?;
    files.extend(pnpm);
    let folders: Vec<_> = files.iter().map(|file| path::parent(file)).collect();
    let roots: Vec<_> =
        folders.iter().copied().filter(|folder| Project::is_declared(manifests, folder)).collect();
    let starts: BTreeSet<_> =
        [folders, roots].iter().flat_map(|all| path::outermost(all)).collect();
    let mut found = Vec::new();
    for folder in starts {
        let members = Project::workspace(manifests, folder).and_then(|project| match project {
            Some(project) => Ok(project.members(manifests)),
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
