//! One `Cargo.toml` as it is written, with nothing inherited yet.

use std::collections::{BTreeMap, HashSet};

use wasmfold_sdk::{
    Diagnostic, File, Kind, Location, Result, Text, path,
    tree::{self, Node, Value},
};

const CRATES_IO: &str = "crates-io";

/// Each dependency table, and its spelling that editions before 2024 also accept.
const TABLES: [(&str, &str, Kind); 3] = [
    ("dependencies", "dependencies", Kind::Runtime),
    ("build-dependencies", "build_dependencies", Kind::Build),
    ("dev-dependencies", "dev_dependencies", Kind::Development),
];

pub struct Manifest {
    pub folder: String,
    pub package: Option<PackageTable>,
    pub workspace: Option<WorkspaceTable>,
    pub dependencies: Vec<Dependency>,
    /// The `[patch]` entries, by the name of the crate that they stand in for.
    pub patches: BTreeMap<String, Vec<Patch>>,
}

pub struct PackageTable {
    pub name: Text,
    pub version: Option<Field<Text>>,
    pub publish: Option<Field<bool>>,
    /// `package.workspace`: the path of its workspace's root.
    pub workspace: Option<Text>,
}

pub struct WorkspaceTable {
    pub members: Vec<Text>,
    pub version: Option<Text>,
    pub publish: Option<bool>,
    pub dependencies: BTreeMap<String, Spec>,
    listed: HashSet<String>,
    excluded: HashSet<String>,
}

/// A value, or the place that says `workspace = true` for it.
pub enum Field<T> {
    Own(T),
    Inherited(Location),
}

pub struct Dependency {
    pub key: Text,
    pub kind: Kind,
    pub spec: Field<Spec>,
}

/// Which crate a dependency asks for, and from where.
pub struct Spec {
    pub name: Text,
    pub requirement: Option<Text>,
    pub source: Source,
}

pub enum Source {
    /// A folder, or `None` if it is outside the repository.
    Path(Option<String>),
    /// A registry or a Git repository, in the form that [`canonical`] gives.
    Remote(String),
}

pub struct Patch {
    /// The registry or Git repository whose crate it replaces.
    pub remote: String,
    pub spec: Spec,
}

impl Manifest {
    pub fn parse(file: &File) -> Result<Self> {
        let folder = path::parent(file.path());
        let top = tree::toml(file)?;
        let package = top.get("package").or_else(|| top.get("project"));
        let workspace = top.get("workspace");
        if package.is_none() && workspace.is_none() {
            let message = "this manifest has neither `[package]` nor `[workspace]`";
            return Err(Diagnostic::error("missing-package", message)
                .at(Location::file(file.path()))
                .help("Add a `[package]` table with the crate's name and version."));
        }
        Ok(Self {
            folder: folder.into(),
            package: package.map(PackageTable::parse).transpose()?,
            workspace: workspace.map(|table| WorkspaceTable::parse(table, folder)).transpose()?,
            dependencies: dependencies(&top, folder)?,
            patches: patches(&top, folder)?,
        })
    }
}

impl PackageTable {
    fn parse(table: &Node) -> Result<Self> {
        Ok(Self {
            name: table.require("name")?.text()?,
            version: table.get("version").map(|node| field(node, version)).transpose()?,
            publish: table.get("publish").map(|node| field(node, publish)).transpose()?,
            workspace: optional_text(table, "workspace")?,
        })
    }
}

impl WorkspaceTable {
    fn parse(table: &Node, folder: &str) -> Result<Self> {
        let folders = |paths: &[Text]| paths.iter().filter_map(|p| path::join(folder, p)).collect();
        let members = texts(table, "members")?;
        let dependencies = pairs(table, "dependencies")
            .iter()
            .map(|(key, node)| Ok((key.text()?.to_string(), Spec::parse(key, node, folder)?)));
        Ok(Self {
            version: table.at(&["package", "version"]).map(version).transpose()?,
            publish: table.at(&["package", "publish"]).map(publish).transpose()?,
            dependencies: dependencies.collect::<Result<_>>()?,
            listed: folders(&members),
            excluded: folders(&texts(table, "exclude")?),
            members,
        })
    }

    /// Cargo reads both lists as path prefixes here, not as globs, and `members` wins.
    pub fn excludes(&self, folder: &str) -> bool {
        let covers = |paths: &HashSet<String>| path::ancestors(folder).any(|f| paths.contains(f));
        covers(&self.excluded) && !covers(&self.listed)
    }
}

impl Spec {
    fn parse(key: &Node, node: &Node, folder: &str) -> Result<Self> {
        let requirement = match node.value() {
            Value::Map(_) => optional_text(node, "version")?,
            _ => Some(node.text()?),
        };
        let remote = ["git", "registry", "registry-index"].iter().find_map(|key| node.get(key));
        let source = match (optional_text(node, "path")?, remote) {
            (Some(written), _) => Source::Path(path::join(folder, &written)),
            (None, Some(remote)) => Source::Remote(canonical(&remote.text()?)),
            (None, None) => Source::Remote(CRATES_IO.into()),
        };
        Ok(Self { name: node.get("package").unwrap_or(key).text()?, requirement, source })
    }
}

fn dependencies(top: &Node, folder: &str) -> Result<Vec<Dependency>> {
    let targets = pairs(top, "target").iter().map(|(_, target)| target);
    let mut found = Vec::new();
    for scope in std::iter::once(top).chain(targets) {
        for (name, old_name, kind) in TABLES {
            let Some(table) = scope.get(name).or_else(|| scope.get(old_name)) else { continue };
            for (key, node) in table.pairs() {
                let optional = node.get("optional").and_then(Node::as_bool) == Some(true);
                found.push(Dependency {
                    key: key.text()?,
                    kind: if optional && kind == Kind::Runtime { Kind::Optional } else { kind },
                    spec: field(node, |node| Spec::parse(key, node, folder))?,
                });
            }
        }
    }
    Ok(found)
}

fn patches(top: &Node, folder: &str) -> Result<BTreeMap<String, Vec<Patch>>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (remote, table) in pairs(top, "patch") {
        let remote = canonical(&remote.text()?);
        for (key, node) in table.pairs() {
            let patch = Patch { remote: remote.clone(), spec: Spec::parse(key, node, folder)? };
            found.entry(patch.spec.name.to_string()).or_default().push(patch);
        }
    }
    Ok(found)
}

/// One spelling for all the ways to write a registry or Git address that Cargo takes as equal.
fn canonical(remote: &str) -> String {
    let mut remote = remote.trim_end_matches('/').to_owned();
    if let Some((_, rest)) = remote.to_lowercase().split_once("://github.com/") {
        remote = format!("https://github.com/{rest}");
    }
    match remote.trim_end_matches(".git") {
        "https://github.com/rust-lang/crates.io-index" => CRATES_IO.into(),
        other => other.into(),
    }
}

fn field<T>(node: &Node, own: impl FnOnce(&Node) -> Result<T>) -> Result<Field<T>> {
    match node.get("workspace") {
        None => own(node).map(Field::Own),
        Some(flag) if flag.as_bool() == Some(true) => Ok(Field::Inherited(flag.location())),
        Some(flag) => Err(flag
            .error("invalid-inheritance", "`workspace` can only be `true`")
            .help("Write `workspace = true`, or give a value in its place.")),
    }
}

fn version(node: &Node) -> Result<Text> {
    Ok(node.text()?.trim())
}

fn publish(node: &Node) -> Result<bool> {
    match node.value() {
        Value::Bool(allowed) => Ok(*allowed),
        Value::List(registries) => Ok(!registries.is_empty()),
        _ => Err(node
            .error("invalid-publish", "`publish` is neither a boolean nor a list")
            .help("Write `true`, `false` or a list of registry names.")),
    }
}

fn pairs<'a>(table: &'a Node, key: &str) -> &'a [(Node<'a>, Node<'a>)] {
    table.get(key).map_or(&[], Node::pairs)
}

fn optional_text(table: &Node, key: &str) -> Result<Option<Text>> {
    table.get(key).map(Node::text).transpose()
}

fn texts(table: &Node, key: &str) -> Result<Vec<Text>> {
    let Some(node) = table.get(key) else { return Ok(Vec::new()) };
    match node.value() {
        Value::List(items) => items.iter().map(Node::text).collect(),
        _ => Err(node
            .error("expected-list", format!("`{key}` should be a list"))
            .help(format!("Write it as `{key} = [\"path\"]`."))),
    }
}
