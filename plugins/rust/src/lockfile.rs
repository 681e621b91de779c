//! Brings a `Cargo.lock` to the bytes that Cargo would write for the new versions.
//!
//! A release adds and removes no entry, so only the entries of a released crate's name, and the
//! references to that name, can change.

mod parse;

use std::collections::{BTreeMap, HashMap};

use wasmfold_sdk::{
    Context, Diagnostic, Edits, File, Release, Result, Text, Version,
    semver::{Comparator, Op},
};

use self::parse::{Entry, Lockfile};

/// The crates that a workspace reaches by path, by name, each with its new version if it gets one.
pub type Locals<'a> = HashMap<String, Vec<Option<Bump<'a>>>>;

pub struct Bump<'a> {
    /// The released package that calls for it.
    pub id: &'a str,
    pub old: Version,
    pub release: &'a Release,
}

/// Edits the lockfile at `path`. One that cannot be edited is left alone, with a warning.
pub fn follow(cx: &Context, path: &str, locals: &Locals, edits: &mut Edits) {
    if locals.values().flatten().all(Option::is_none) {
        return;
    }
    if let Err(error) = cx.read(path).and_then(|file| edit(cx, &file, locals, edits)) {
        let mut warning = stale(path, &error.message);
        warning.location = error.location;
        cx.report(warning);
    }
}

fn stale(lockfile: &str, cause: &str) -> Diagnostic {
    Diagnostic::stale_lockfile(lockfile, cause, "cargo update --workspace")
}

fn edit(cx: &Context, file: &File, locals: &Locals, edits: &mut Edits) -> Result<()> {
    let bumped = |name: &str| locals.get(name).is_some_and(|all| all.iter().any(Option::is_some));
    let lockfile = Lockfile::parse(file, bumped)?;
    let mut names = BTreeMap::<&str, Vec<&Entry>>::new();
    for entry in &lockfile.entries {
        names.entry(&entry.name).or_default().push(entry);
    }
    let groups: BTreeMap<_, _> = (names.iter())
        .filter_map(|(name, entries)| Some((*name, Group::new(entries, locals.get(*name)?)?)))
        .collect();

    let rewriter = Rewriter { cx, file, groups, always_source: lockfile.always_source };
    for (name, entries) in names {
        rewriter.rewrite(name, &entries, edits);
    }
    for entry in lockfile.unused_patches.iter().filter(|entry| entry.source.is_none()) {
        let crates = locals.get(entry.name.as_str());
        if let Some(bump) = crates.and_then(|crates| bump_of(entry, crates, 1)) {
            edits.splice(file, entry.written.span(), &bump.release.spelling, bump.id);
        }
    }
    Ok(())
}

/// The new version of an entry with no source, of which its name has `count`. Where only one crate
/// can be meant, an entry that was already behind catches up.
fn bump_of<'a>(entry: &Entry, crates: &'a [Option<Bump>], count: usize) -> Option<&'a Bump<'a>> {
    let certain = count == 1 && crates.len() == 1;
    crates.iter().flatten().find(|bump| certain || bump.old == entry.version)
}

/// The entries of one name, of which at least one gets a new version.
struct Group<'a> {
    id: &'a str,
    /// Each entry and its version after the release, in the file's order.
    entries: Vec<(&'a Entry, &'a Version)>,
}

impl<'a> Group<'a> {
    fn new(entries: &[&'a Entry], crates: &'a [Option<Bump>]) -> Option<Self> {
        let count = entries.iter().filter(|entry| entry.source.is_none()).count();
        let bump = |entry: &Entry| bump_of(entry, crates, count).filter(|_| entry.source.is_none());
        let next = |entry: &'a Entry| bump(entry).map_or(&entry.version, |b| &b.release.version);
        Some(Self {
            id: entries.iter().find_map(|entry| bump(entry))?.id,
            entries: entries.iter().map(|entry| (*entry, next(entry))).collect(),
        })
    }

    /// The entry that a reference means. With no source in it, a local entry comes first.
    fn find(&self, reference: &Reference) -> Option<(&'a Entry, &'a Version)> {
        let fits = |entry: &Entry| {
            reference.version.is_none_or(|version| version == entry.written.as_str())
                && reference.source.is_none_or(|source| entry.short_source() == Some(source))
        };
        let fitting = self.entries.iter().filter(|(entry, _)| fits(entry));
        fitting.min_by_key(|(entry, _)| entry.source.is_some()).copied()
    }
}

/// An item of `dependencies`: `name`, `name version` or `name version (source)`. Cargo sorts these
/// by their parts as text, so 0.10.0 comes before 0.9.0.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Reference<'a> {
    name: &'a str,
    version: Option<&'a str>,
    source: Option<&'a str>,
}

impl<'a> Reference<'a> {
    fn parse(text: &'a str) -> Self {
        let mut parts = text.splitn(3, ' ');
        let (name, version) = (parts.next().unwrap_or_default(), parts.next());
        Self { name, version, source: parts.next().map(|source| source.trim_matches(['(', ')'])) }
    }
}

struct Rewriter<'a> {
    cx: &'a Context<'a>,
    file: &'a File,
    groups: BTreeMap<&'a str, Group<'a>>,
    always_source: bool,
}

impl<'a> Rewriter<'a> {
    /// Rewrites the entries of one name, and puts them in order of their new versions.
    fn rewrite(&self, name: &str, entries: &[&Entry], edits: &mut Edits) {
        let group = self.groups.get(name);
        let referenced = entries.iter().flat_map(|entry| &entry.references);
        let mut referenced = referenced.filter_map(|r| self.groups.get(Reference::parse(r).name));
        let Some(id) = group.or_else(|| referenced.next()).map(|group| group.id) else { return };
        let mut sorted = match group {
            Some(group) => group.entries.clone(),
            None => entries.iter().map(|entry| (*entry, &entry.version)).collect(),
        };
        sorted.sort_by_key(|(entry, version)| (*version, entry.source.is_some()));
        for (slot, (entry, version)) in entries.iter().zip(sorted) {
            edits.splice(self.file, slot.span.clone(), &self.render(entry, version), id);
        }
    }

    fn render(&self, entry: &Entry, version: &Version) -> String {
        let mut splices = vec![(entry.written.span(), version.to_string())];
        let same_name = |a: &Text, b: &Text| Reference::parse(a).name == Reference::parse(b).name;
        for slots in entry.references.chunk_by(same_name) {
            let mut new: Vec<_> = slots.iter().map(|text| self.reference(entry, text)).collect();
            new.sort_by(|a, b| Reference::parse(a).cmp(&Reference::parse(b)));
            splices.extend(slots.iter().map(Text::span).zip(new));
        }
        splices.sort_by_key(|(span, _)| span.start);
        let (mut text, mut done) = (String::new(), entry.span.start);
        for (span, new) in splices {
            text.extend([&self.file.text()[done..span.start], &new]);
            done = span.end;
        }
        text + &self.file.text()[done..entry.span.end]
    }

    /// A reference in `user`, spelled with as many parts as it takes to tell the entries apart.
    fn reference(&self, user: &Entry, text: &Text) -> String {
        let old = Reference::parse(text);
        let found = self.groups.get(old.name).and_then(|group| Some((group, group.find(&old)?)));
        let Some((group, (entry, version))) = found else { return text.written().into() };
        if user.source.is_some() && !compatible(&entry.version, version) {
            let message = format!(
                "`{}` uses `{}` through `[patch]`, and may not accept {version}",
                user.name, old.name
            );
            // Whether the lockfile will be out of date is not known, so only the advice is shared.
            let mut warning = stale(self.file.path(), "").at(text.location());
            warning.message = message.into();
            self.cx.report(warning);
        }
        let twins = group.entries.iter().filter(|(_, other)| *other == version).count();
        match entry.short_source() {
            _ if old.version.is_none() => old.name.into(),
            Some(source) if self.always_source || twins > 1 => {
                format!("{} {version} ({source})", old.name)
            }
            _ => format!("{} {version}", old.name),
        }
    }
}

/// Whether the usual requirement on `old` admits `new`.
fn compatible(old: &Version, new: &Version) -> bool {
    let (minor, patch, pre) = (Some(old.minor), Some(old.patch), old.pre.clone());
    Comparator { op: Op::Caret, major: old.major, minor, patch, pre }.matches(new)
}
