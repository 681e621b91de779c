//! Keeps the `source: path` entries of a `pubspec.lock` at their packages' versions.

use wasmfold_sdk::{
    Context, Edits, Plan, Result, path,
    tree::{self, Node},
};

use crate::project::Project;

pub fn follow(
    cx: &Context,
    lockfile: &str,
    project: &Project,
    plan: &Plan,
    edits: &mut Edits,
) -> Result<()> {
    let file = cx.read(lockfile)?;
    let root = tree::yaml(&file)?;
    let released = |entry: &Node| {
        entry.get("source").filter(|source| source.as_str() == Some("path"))?;
        let written = entry.at(&["description", "path"])?.as_str()?;
        let id = project.id(&path::join(path::parent(lockfile), written)?)?;
        Some((id, plan.release(id)?))
    };
    let mut changes = Vec::new();
    for (_, entry) in root.get("packages").into_iter().flat_map(Node::entries) {
        if let Some((id, release)) = released(entry) {
            changes.push((entry.require("version")?.text()?, &release.spelling, id));
        }
    }
    changes.into_iter().try_for_each(|(text, new, id)| edits.replace(&text, new, id))
}
