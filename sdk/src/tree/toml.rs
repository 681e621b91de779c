use std::ops::Range;

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Node, Value, syntax_error};
use crate::{File, Result};

/// Parses TOML.
pub fn toml(file: &File) -> Result<Node<'_>> {
    toml_part(file, file.body())
}

/// Parses a part of a file that is a TOML document by itself. A large lockfile takes far less
/// memory when it is read one entry at a time.
pub fn toml_part(file: &File, part: Range<usize>) -> Result<Node<'_>> {
    let reader = Reader { file, offset: part.start };
    match DeTable::parse(&file.text()[part.clone()]) {
        Ok(table) => Ok(Node::new(file, part, reader.map(table.into_inner()))),
        Err(error) => {
            let span = reader.span(error.span().unwrap_or(0..0));
            Err(syntax_error(file, span, "TOML", error.message()))
        }
    }
}

struct Reader<'a> {
    file: &'a File,
    offset: usize,
}

impl<'a> Reader<'a> {
    fn span(&self, range: Range<usize>) -> Range<usize> {
        self.offset + range.start..self.offset + range.end
    }

    fn map(&self, table: DeTable<'a>) -> Value<'a> {
        let pairs = table.into_iter().map(|(key, value)| {
            let span = self.unquoted(self.span(key.span()));
            (Node::new(self.file, span, Value::String(key.into_inner())), self.node(value))
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable_by_key(|(key, _)| key.span.start);
        Value::Map(pairs)
    }

    fn node(&self, value: Spanned<DeValue<'a>>) -> Node<'a> {
        let mut span = self.span(value.span());
        let value = match value.into_inner() {
            DeValue::String(string) => {
                span = self.unquoted(span);
                Value::String(string)
            }
            DeValue::Boolean(boolean) => Value::Bool(boolean),
            DeValue::Array(items) => Value::List(items.into_iter().map(|v| self.node(v)).collect()),
            DeValue::Table(table) => self.map(table),
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Datetime(_) => {
                Value::Literal(&self.file.text()[span.clone()])
            }
        };
        Node::new(self.file, span, value)
    }

    fn unquoted(&self, span: Range<usize>) -> Range<usize> {
        let written = &self.file.text()[span.clone()];
        let quote =
            ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| written.starts_with(quote));
        let width = quote.map_or(0, str::len);
        span.start + width..span.end - width
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_found_inside_any_quotes_and_keys_keep_their_order() {
        let file = File::new(
            "f",
            "\u{feff}['é']\r\nz = '1'\r\n\"y\".v = \"\"\"2\"\"\" # 3\r\nx = \"\"\r\n",
        );
        let root = toml(&file).unwrap();
        let table = root.get("é").unwrap();
        assert_eq!(table.entries().map(|(key, _)| key).collect::<Vec<_>>(), ["z", "y", "x"]);
        let written = |keys| table.at(keys).unwrap().text().unwrap().written().to_owned();
        assert_eq!([written(&["z"]), written(&["y", "v"]), written(&["x"])], ["1", "2", ""]);
    }

    #[test]
    fn bad_or_deep_input_is_a_syntax_error() {
        for text in ["a = ", "a = 1\na = 2", &format!("a = {}", "[".repeat(100_000))] {
            assert_eq!(toml(&File::new("f", text)).unwrap_err().code, "syntax");
        }
    }
}
