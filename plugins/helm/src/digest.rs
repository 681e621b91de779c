//! The digest in `Chart.lock`: a hash of the dependencies, in the JSON that Go writes for them.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use wasmfold_sdk::tree::{Node, Value};

use crate::chart::Dependency;

/// The digest of the chart's dependencies and the lockfile's, each with the version to take.
pub fn of(lists: [Vec<(&Dependency, &str)>; 2]) -> String {
    let [chart, lock] = lists.map(|list| joined(list.into_iter().map(dependency)));
    format!("sha256:{}", hex::encode(Sha256::digest(format!("[[{chart}],[{lock}]]"))))
}

fn dependency((dependency, version): (&Dependency, &str)) -> String {
    let Dependency { name, repository, settings, .. } = dependency;
    let version =
        if version.is_empty() { String::new() } else { member("version", &line(version)) };
    format!(r#"{{"name":{}{version},"repository":{}{settings}}}"#, line(name), line(repository))
}

/// The fields after `repository`, each after a comma.
pub fn settings(dependency: &Node) -> String {
    let text = |node: &Node| line(node.scalar().as_deref().unwrap_or_default());
    let field = |key| {
        let node = dependency.get(key)?;
        let value = match key {
            "condition" | "alias" => text(node),
            "tags" => format!("[{}]", joined(node.items().iter().map(text))),
            _ => json(node),
        };
        (!matches!(&*value, "\"\"" | "[]" | "false" | "null")).then(|| member(key, &value))
    };
    ["condition", "tags", "enabled", "import-values", "alias"]
        .into_iter()
        .filter_map(field)
        .collect()
}

fn member(key: &str, value: &str) -> String {
    format!(",\"{key}\":{value}")
}

fn json(node: &Node) -> String {
    match node.value() {
        Value::Bool(value) => value.to_string(),
        Value::Literal(number) => (*number).into(),
        Value::String(text) => string(text),
        Value::List(items) => format!("[{}]", joined(items.iter().map(json))),
        Value::Map(_) => {
            let sorted: BTreeMap<_, _> = node.entries().collect();
            let members =
                sorted.iter().map(|(key, value)| format!("{}:{}", string(key), json(value)));
            format!("{{{}}}", joined(members))
        }
        _ => "null".into(),
    }
}

/// A string in which Helm has turned all white space into blanks.
fn line(text: &str) -> String {
    string(&text.replace(char::is_whitespace, " "))
}

fn string(text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => json.extend(c.escape_default()),
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' | ..' ' => {
                json.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => json.push(c),
        }
    }
    json + "\""
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}
