//! Changes as a unified diff, which `git apply` accepts.

use std::time::{Duration, Instant};

use anstyle::Style;
use similar::{
    ChangeTag, DiffOp,
    algorithms::{Capture, Compact, Replace, patience},
    group_diff_ops,
    udiff::UnifiedHunkHeader,
};
use wasmfold_engine::{Change, Content};

use super::page::{BOLD, CYAN, GREEN, PLAIN, Page, RED};

/// After this long on one file the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// The lines that are shown around a change.
const CONTEXT: usize = 3;

pub fn show(page: &mut Page, changes: &[Change]) {
    for change in changes {
        lines(change, &mut |style, line| {
            let (text, ending) =
                line.strip_suffix('\r').map_or((line, "\n"), |text| (text, "\r\n"));
            page.add(style, text).end_line(ending);
        });
    }
}

pub fn text(change: &Change) -> String {
    let mut text = String::new();
    lines(change, &mut |_, line| text.extend([line, "\n"]));
    text
}

/// Gives each line without its line feed.
fn lines(Change { path, before, after }: &Change, line: &mut dyn FnMut(Style, &str)) {
    let name = |side: &str, content: &Option<Content>| {
        content.as_ref().map_or("/dev/null".into(), |_| format!("{side}/{path}"))
    };
    line(BOLD, &format!("--- {}", name("a", before)));
    line(BOLD, &format!("+++ {}", name("b", after)));
    let [old, new] = [before, after].map(|content| {
        Vec::from_iter(content.as_ref().map_or("", Content::as_str).split_inclusive('\n'))
    });
    for hunk in group_diff_ops(steps(&old, &new), CONTEXT) {
        line(CYAN, &UnifiedHunkHeader::new(&hunk).to_string());
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let style = match change.tag() {
                ChangeTag::Equal => PLAIN,
                ChangeTag::Delete => RED,
                ChangeTag::Insert => GREEN,
            };
            let ended = change.value().strip_suffix('\n');
            line(style, &format!("{}{}", change.tag(), ended.unwrap_or(change.value())));
            if ended.is_none() {
                line(PLAIN, "\\ No newline at end of file");
            }
        }
    }
}

/// Naming the algorithm here, and not to `TextDiff`, keeps the others out of the program.
fn steps(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut found = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(Instant::now() + PATIENCE);
    let Ok(()) =
        patience::diff_deadline(&mut found, old, 0..old.len(), new, 0..new.len(), deadline);
    found.into_inner().into_inner().into_ops()
}
