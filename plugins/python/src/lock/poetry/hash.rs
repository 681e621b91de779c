//! Poetry's `content-hash`: the SHA-256 of the manifest's dependency tables, in the JSON that
//! Python's `json.dumps(…, sort_keys=True)` writes.

use std::collections::HashMap;

use sha2::{Digest, Sha256};
use wasmfold_sdk::tree::{Node, Value};

use crate::{project::Project, release::Move};

const PROJECT_KEYS: [&str; 3] = ["requires-python", "dependencies", "optional-dependencies"];
/// These count as `null` when they are missing, unless a standard table is hashed too.
const OLD_POETRY_KEYS: [&str; 4] = ["dependencies", "source", "extras", "dev-dependencies"];

/// Which tables a version of Poetry hashes, beside its own. Each adds to the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Scope {
    Own,
    Project,
    DependencyGroups,
}

/// The hash once `moves` are made, by the Poetry that wrote `locked`. `None` if that was stale.
pub fn after(project: &Project, locked: &str, moves: &[&Move]) -> Option<String> {
    let before = Writer(HashMap::new());
    let scopes = [Scope::DependencyGroups, Scope::Project, Scope::Own];
    let scope = scopes.into_iter().find(|scope| before.hash(project, *scope) == locked)?;
    let manifest = project.pyproject?.location().path;
    let moves = moves.iter().filter(|moved| moved.requirement.text.file().path() == manifest);
    let strings = moves.map(|Move { requirement, new, .. }| {
        (requirement.text.span().start, requirement.with_range(new))
    });
    Some(Writer(strings.collect()).hash(project, scope))
}

/// Writes JSON, with new values for the strings that start at these places.
struct Writer(HashMap<usize, String>);

impl Writer {
    fn hash(&self, project: &Project, scope: Scope) -> String {
        let present = |table: Option<&Node>, keys: &[&'static str]| -> Vec<_> {
            keys.iter().filter_map(|key| Some((*key, self.json(table?.get(key)?)))).collect()
        };
        let mut standard = Vec::new();
        let fields = present(project.at(&["project"]), &PROJECT_KEYS);
        if scope >= Scope::Project && !fields.is_empty() {
            standard.push(("project", object(fields)));
        }
        let groups = project.at(&["dependency-groups"]).filter(|table| !table.pairs().is_empty());
        if let Some(groups) = groups.filter(|_| scope >= Scope::DependencyGroups) {
            standard.push(("dependency-groups", self.json(groups)));
        }

        let poetry = project.tool(&["poetry"]);
        let mut own = present(poetry, &OLD_POETRY_KEYS);
        own.extend(present(poetry, &["group"]));
        let content = if standard.is_empty() {
            let missing =
                OLD_POETRY_KEYS.iter().filter(|key| project.tool(&["poetry", key]).is_none());
            own.extend(missing.map(|key| (*key, "null".into())));
            own
        } else {
            standard.push(("tool", object(vec![("poetry", object(own))])));
            standard
        };
        hex::encode(Sha256::digest(object(content)))
    }

    fn json(&self, node: &Node) -> String {
        match node.value() {
            Value::String(old) => quoted(self.0.get(&node.span().start).map_or(old, |new| new)),
            Value::Bool(value) => value.to_string(),
            Value::Literal(written) => (*written).into(),
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.json(item)).collect();
                format!("[{}]", items.join(", "))
            }
            _ => object(node.entries().map(|(key, value)| (key, self.json(value))).collect()),
        }
    }
}

fn object(mut fields: Vec<(&str, String)>) -> String {
    fields.sort_unstable();
    let fields: Vec<_> =
        fields.iter().map(|(key, json)| format!("{}: {json}", quoted(key))).collect();
    format!("{{{}}}", fields.join(", "))
}

/// A JSON string in ASCII.
fn quoted(text: &str) -> String {
    let mut json = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'"') => json.push_str("\\\""),
            Ok(b'\\') => json.push_str("\\\\"),
            Ok(b'\n') => json.push_str("\\n"),
            Ok(b'\r') => json.push_str("\\r"),
            Ok(b'\t') => json.push_str("\\t"),
            Ok(byte @ b' '..=b'~') => json.push(byte.into()),
            _ => json.push_str(&format!("\\u{unit:04x}")),
        }
    }
    json + "\""
}
