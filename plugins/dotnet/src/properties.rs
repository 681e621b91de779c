//! The properties that are set at one point of an evaluation, and the text that they expand to.

use std::{collections::BTreeMap, rc::Rc};

use wasmfold_sdk::{Text, path};

use crate::msbuild::{Property, key};

/// Stays in expanded text, so that projects can share what their `Directory.Build.props` gives.
pub const PROJECT_NAME: &str = "<project>";
/// Stands for the absolute path of the repository.
const ROOT: &str = "<root>/";
/// No name or path is longer, and the bound stops properties that double each other.
const MAX_EXPANDED: usize = 1024;

#[derive(Default)]
pub struct Properties {
    /// What was set before the project's own file.
    base: Option<Rc<Properties>>,
    own: BTreeMap<String, Rc<Value>>,
}

pub struct Value {
    /// Where it is written out: a value that is one `$(Property)` has that property's.
    pub origin: Property,
    /// `None` if only MSBuild can tell.
    pub expanded: Option<String>,
}

impl Properties {
    pub fn over(base: Rc<Self>) -> Self {
        Self { base: Some(base), own: BTreeMap::new() }
    }

    pub fn get(&self, name: &str) -> Option<&Rc<Value>> {
        self.own.get(&key(name)).or_else(|| self.base.as_ref()?.get(name))
    }

    /// The first of `names` that has a value. To MSBuild, an empty property is not set.
    pub fn first(&self, names: &[&str]) -> Option<&Rc<Value>> {
        names.iter().filter_map(|name| self.get(name)).find(|value| !value.origin.text.is_empty())
    }

    /// A value takes other properties as they are now, not as they end.
    pub fn set(&mut self, property: &Property) {
        let text = &property.text;
        let alias =
            text.strip_prefix("$(").and_then(|rest| self.get(rest.strip_suffix(')')?.trim()));
        let value = alias.cloned().unwrap_or_else(|| {
            Rc::new(Value {
                origin: property.clone(),
                expanded: self.expand(text, folder_of(text)),
            })
        });
        self.own.insert(key(&property.name), value);
    }

    /// `text`, from a file in `folder`, with each `$(Property)` filled in.
    pub fn expand(&self, text: &str, folder: &str) -> Option<String> {
        let mut pieces = text.split("$(");
        let mut expanded = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, after) = piece.split_once(')')?;
            match (key(name.trim()).as_str(), self.get(name.trim())) {
                ("msbuildthisfiledirectory", _) => expanded.extend([ROOT, folder, "/"]),
                ("msbuildprojectname", _) => expanded.push_str(PROJECT_NAME),
                (_, Some(value)) => expanded.push_str(value.expanded.as_ref()?),
                // The SDK gives these their defaults between the props file and the project.
                ("assemblyname" | "rootnamespace", None) if self.base.is_some() => {
                    expanded.push_str(PROJECT_NAME);
                }
                _ => return None,
            }
            expanded.push_str(after);
            if expanded.len() > MAX_EXPANDED {
                return None;
            }
        }
        Some(expanded)
    }
}

/// The folder of the file that holds `text`.
pub fn folder_of(text: &Text) -> &str {
    path::parent(text.file().path())
}

/// Where an expanded path leads from `folder`, if it stays in the repository.
pub fn resolve(folder: &str, expanded: &str) -> Option<String> {
    match expanded.strip_prefix(ROOT) {
        Some(rest) => path::join(".", rest),
        None => path::join(folder, expanded),
    }
}
