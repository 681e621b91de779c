//! Version ranges: PEP 440's, and Poetry's, which add `^`, `~`, `||` and bare versions to them.

use pep440_rs::{Operator, Version, VersionSpecifier};

/// `None` if the range does not parse.
pub fn admits(range: &str, version: &Version) -> Option<bool> {
    let admits = |choice: &Vec<VersionSpecifier>| choice.iter().all(|part| part.contains(version));
    Some(choices(range)?.iter().any(admits))
}

pub fn is_valid(range: &str) -> bool {
    choices(range).is_some()
}

/// Whether it has a clause such as `!=1.1.*`.
pub fn excludes_series(range: &str) -> bool {
    let mut parts = choices(range).into_iter().flatten().flatten();
    parts.any(|part| *part.operator() == Operator::NotEqualStar)
}

/// A range as uv records it.
pub fn uv_form(range: &str) -> Option<String> {
    Some(joined(specifiers(range)?))
}

/// A range as Poetry prints it once it has parsed it: plain bounds, and no idle exclusion.
pub fn poetry_form(range: &str) -> Option<String> {
    let print = |choice: Vec<VersionSpecifier>| {
        let mut parts = Vec::new();
        for part in &choice {
            let version = part.version();
            match part.operator() {
                Operator::TildeEqual => parts.extend(series(version, version.release().len() - 2)),
                Operator::NotEqual if choice.iter().any(|o| o != part && !o.contains(version)) => {}
                _ => parts.push(part.clone()),
            }
        }
        joined(parts)
    };
    Some(choices(range)?.into_iter().map(print).collect::<Vec<_>>().join(" || "))
}

fn joined(mut parts: Vec<VersionSpecifier>) -> String {
    parts.sort_by(|a, b| a.version().cmp(b.version()));
    parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

fn choices(range: &str) -> Option<Vec<Vec<VersionSpecifier>>> {
    range.split("||").flat_map(|choice| choice.split('|')).map(specifiers).collect()
}

/// One alternative of a range, in PEP 440's terms.
fn specifiers(mut rest: &str) -> Option<Vec<VersionSpecifier>> {
    let separator = |c: char| c == ',' || c.is_whitespace();
    let mut found = Vec::new();
    loop {
        rest = rest.trim_start_matches(separator);
        if rest.is_empty() {
            return Some(found);
        }
        let (operator, after) = rest.split_at(rest.find(|c| !"^~<>=!".contains(c))?);
        let after = after.trim_start();
        let token;
        (token, rest) = after.split_at(after.find(separator).unwrap_or(after.len()));
        match (operator, token) {
            ("", "*") => {}
            ("^" | "~", _) => {
                let version: Version = token.parse().ok()?;
                let last = version.release().len().min(3) - 1;
                let breaking = version.release().iter().position(|&number| number != 0);
                let place = if operator == "^" { breaking.unwrap_or(last) } else { 1 };
                found.extend(series(&version, place.min(last)));
            }
            ("" | "=", _) => {
                let numbers = token.trim_end_matches(".*").trim_end_matches(".x");
                let wildcard = if numbers == token { "" } else { ".*" };
                found.push(format!("=={numbers}{wildcard}").parse().ok()?);
            }
            _ => found.push(format!("{operator}{token}").parse().ok()?),
        }
    }
}

/// From `version` up to the next change of its number at `place`.
fn series(version: &Version, place: usize) -> [VersionSpecifier; 2] {
    let mut end = version.release().to_vec();
    end[place] = end[place].saturating_add(1);
    end[place + 1..].fill(0);
    [
        VersionSpecifier::greater_than_equal_version(version.clone()),
        VersionSpecifier::less_than_version(Version::new(end).with_epoch(version.epoch())),
    ]
}
