//! Turns a plan into edits of versions and requirements, and hands the result to the lockfiles.

use std::collections::{HashMap, HashSet};

use wasmfold_sdk::{Dialect, Edits, Plan, Plugin, Release, Result, Text};

use crate::{
    Python, files::Files, graph::Graph, origin::Origin, project::normalise,
    requirement::Requirement,
};

const DIALECT: Dialect = Dialect::new(Python::admits, "==");

/// What a release changes in the manifests, by project folder.
#[derive(Default)]
pub struct Changes<'a> {
    /// The packages whose files get a new version.
    pub versions: HashMap<&'a str, Bump<'a>>,
    /// The requirements that move, by the name that they require.
    pub moves: HashMap<&'a str, HashMap<&'a str, Vec<Move<'a>>>>,
}

pub struct Bump<'a> {
    pub id: &'a str,
    /// In its normal form.
    pub name: String,
    pub spelling: &'a str,
}

pub struct Move<'a> {
    pub requirement: &'a Requirement,
    pub old: &'a str,
    pub new: String,
    /// The released package that it is for.
    pub id: &'a str,
}

impl Changes<'_> {
    /// The moves of the requirements on `name` in the project at `folder`.
    pub fn moves_of(&self, folder: &str, name: &str) -> &[Move<'_>] {
        self.moves.get(folder).and_then(|moves| moves.get(name)).map_or(&[], Vec::as_slice)
    }
}

pub fn edit(files: &Files, graph: &Graph, plan: &Plan, edits: &mut Edits) -> Result<()> {
    let mut changes = Changes::default();
    // A version that several packages share is written once, by its own ecosystem if that has it.
    let mut written: HashSet<_> =
        plan.others.iter().filter_map(|other| other.version_source.as_ref()).collect();
    for (package, project) in graph.packages.iter().zip(&graph.projects) {
        let id = package.info.id.as_str();
        let (Some(release), Some(text)) = (plan.release(id), package.origin.text()) else {
            continue;
        };
        if package.info.version_source.as_ref().is_none_or(|source| written.insert(source)) {
            files.cx.check(match &package.origin {
                Origin::Cargo(krate) => krate.edit(files, plan, (id, release), edits),
                Origin::PackageJson(_) => edits.replace(text, &release.version.to_string(), id),
                _ => write(text, release, id, edits),
            });
        }
        for copy in package.origin.copies(files, project) {
            files.cx.check(write(&copy, release, id, edits));
        }
        let bump = Bump { id, name: normalise(&package.info.name), spelling: &release.spelling };
        changes.versions.insert(&project.folder, bump);
    }

    for link in &graph.links {
        let requirement = &link.requirement;
        let user_released = graph.id(link.from).and_then(|id| plan.release(id)).is_some();
        if let Some(target) = graph.id(link.to).and_then(|id| plan.get(id))
            && let Some(release) = &target.next
            && link.holds(target.current.as_ref())
            && let Some(old) = requirement.range()
            && let Some(new) = moved(old, release, user_released, plan)
        {
            let id = target.id.as_str();
            files.cx.check(edits.replace(&requirement.text, &requirement.with_range(&new), id));
            let moves = changes.moves.entry(&graph.projects[link.from].folder).or_default();
            moves.entry(&requirement.name).or_default().push(Move { requirement, old, new, id });
        }
    }
    graph.locks.edit(files, &graph.projects, &changes, edits)
}

/// A range that only loses its `!=` on the new version gets that version as its lower bound.
fn moved(old: &str, release: &Release, user_released: bool, plan: &Plan) -> Option<String> {
    let new = DIALECT.moved(old, release, user_released, plan)?;
    let was_there = |part: &str| old.split(',').any(|old| old.trim() == part.trim());
    let public = release.spelling.split('+').next()?;
    Some(match new.as_str() {
        "" => format!(">={public}"),
        _ if !plan.pin && new.split(',').all(was_there) => format!(">={public},{new}"),
        _ => new,
    })
}

/// Writes a version in PEP 440's normal form, after the `v` that it may have had.
fn write(text: &Text, release: &Release, id: &str, edits: &mut Edits) -> Result<()> {
    let prefix = &text[..text.len() - text.trim_start_matches(['v', 'V']).len()];
    edits.replace(text, &format!("{prefix}{}", release.spelling), id)
}
