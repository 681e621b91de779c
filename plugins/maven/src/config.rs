//! The `-D` options in `.mvn/maven.config`.

use wasmfold_sdk::File;

use crate::pom::Properties;

/// The properties that the file defines. The last definition of each counts.
pub fn properties(file: &File) -> Properties {
    let mut properties = Properties::new();
    let mut follows_flag = false;
    for (start, word) in words(file) {
        let attached = word.strip_prefix("--define=").or_else(|| word.strip_prefix("-D"));
        let definition = attached.or(follows_flag.then_some(word));
        follows_flag = matches!(word, "-D" | "--define");
        if let Some((name, value)) = definition.and_then(|text| text.split_once('=')) {
            let end = start + word.len();
            let span = end - value.trim_start_matches('"').len()..end;
            properties.insert(name.into(), file.slice(span));
        }
    }
    properties
}

/// Each argument outside the comment lines, without its quotes, and where it starts.
fn words(file: &File) -> Vec<(usize, &str)> {
    let (mut words, mut at) = (Vec::new(), file.body().start);
    for line in file.text()[file.body()].split_inclusive('\n') {
        let is_comment = line.trim_start().starts_with('#');
        for piece in line.split_inclusive(char::is_whitespace) {
            let word = piece.trim_start_matches('"');
            if !is_comment && !word.trim().is_empty() {
                words.push((at + piece.len() - word.len(), word.trim_end().trim_end_matches('"')));
            }
            at += piece.len();
        }
    }
    words
}
