//! A plan as a Mermaid flowchart of why each package is released.

use std::fmt::Write;

use crate::plan::{Bond, Cause, Plan, Reason};

/// Draws the released packages at `positions`, which must include all that they follow.
pub fn graph(plan: &Plan, positions: &[usize]) -> String {
    let mut graph = String::from("flowchart LR\n");
    for &position in positions {
        let (release, (id, next)) = (&plan.releases[&position], plan.outcome(position));
        _ = writeln!(
            graph,
            "  p{position}[{}]",
            quoted(&format!("{id} {} → {next}", release.current))
        );
        for reason in &release.reasons {
            let (from, label) = match reason {
                Reason::First | Reason::Graduation => continue,
                Reason::Changeset { changeset, entry } => {
                    let found = &plan.changesets[*changeset];
                    (
                        format!("c{changeset}([{}])", quoted(&found.id)),
                        found.entries[*entry].level.to_string(),
                    )
                }
                Reason::Bound { with, bond: Bond::Source(_) } => {
                    (format!("p{with}"), "shared version".into())
                }
                Reason::Bound { with, bond: Bond::Group(name) } => {
                    (format!("p{with}"), format!("group {name}"))
                }
                Reason::Dependency { dependency, cause } => {
                    let label = match cause {
                        Cause::Unmatched(range) => range,
                        Cause::Always => "dependency",
                        Cause::DependsOn => "depends-on",
                    };
                    (format!("p{dependency}"), label.into())
                }
            };
            _ = writeln!(graph, "  {from} -->|{}| p{position}", quoted(&label));
        }
    }
    graph
}

/// Anything that Mermaid, HTML or Markdown could read as syntax becomes an entity code.
fn quoted(text: &str) -> String {
    let safe = |c: char| c.is_alphanumeric() || " .,-+/@^=→".contains(c);
    format!(
        "\"{}\"",
        String::from_iter(text.chars().map(|c| if safe(c) {
            c.into()
        } else {
            format!("#{};", u32::from(c))
        }))
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_text_leaves_its_label() {
        let plan = crate::testing::plan(&["a 1.0.0", "b\"]<i> 1.0.0 a:<2"], &["a: major"]).unwrap();
        assert_eq!(
            super::graph(&plan, &[0, 1]),
            "flowchart LR\n  p0[\"a 1.0.0 → 2.0.0\"]\n  c0([\"c0\"]) -->|\"major\"| p0\n  \
             p1[\"b#34;#93;#60;i#62; 1.0.0 → 1.0.1\"]\n  p0 -->|\"#60;2\"| p1\n"
        );
    }
}
