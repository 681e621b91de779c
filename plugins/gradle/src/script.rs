//! What a build script says about versions and groups, and for which projects.

use std::collections::HashMap;

use wasmfold_sdk::{File, Location, Result, Text};

use crate::{
    dependencies::{self, Dependency},
    syntax::{
        self, Statement, Token,
        Token::{Arguments, Block, Quoted, Symbol, Word},
        arguments, items, literal,
    },
};

/// What the script declares, by the projects that it is for.
#[derive(Default)]
pub struct Script {
    pub sections: HashMap<Scope, Section>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The top level.
    Own,
    AllProjects,
    Subprojects,
    /// `project(":a") { … }`, with that path.
    Project(String),
}

#[derive(Default)]
pub struct Section {
    /// The last one of each.
    pub assignments: HashMap<Field, Assignment>,
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Version,
    Group,
}

impl Field {
    pub fn name(self) -> &'static str {
        match self {
            Self::Version => "version",
            Self::Group => "group",
        }
    }

    fn named(word: &str) -> Option<Self> {
        match word {
            "version" | "setVersion" => Some(Self::Version),
            "group" | "setGroup" => Some(Self::Group),
            _ => None,
        }
    }
}

pub struct Assignment {
    pub value: Value,
    pub location: Location,
}

#[derive(Clone)]
pub enum Value {
    Literal(Text),
    /// A key of the project's `gradle.properties`, or else of the root's.
    Property(String),
    /// A key of the root's alone.
    RootProperty(String),
    /// `rootProject.version` or `rootProject.group`.
    OfRoot(Field),
    Computed,
}

impl Script {
    pub fn parse(file: &File) -> Result<Self> {
        let mut reader = Reader {
            file,
            script: Self::default(),
            locals: HashMap::new(),
            extras: HashMap::new(),
        };
        reader.read(&syntax::parse(file)?, &Scope::Own);
        Ok(reader.script)
    }
}

struct Reader<'a> {
    file: &'a File,
    script: Script,
    /// The script's variables and extra properties, which hide the keys of `gradle.properties`.
    locals: HashMap<String, Value>,
    extras: HashMap<String, Value>,
}

impl Reader<'_> {
    fn read(&mut self, statements: &[Statement], scope: &Scope) {
        for statement in statements {
            match without_receiver(statement) {
                [Word("allprojects", _), Block(inner)] if *scope == Scope::Own => {
                    self.read(inner, &Scope::AllProjects)
                }
                [Word("subprojects", _), Block(inner)] if *scope == Scope::Own => {
                    self.read(inner, &Scope::Subprojects)
                }
                [Word("project", _), Arguments(path), Block(inner)] => {
                    if let Some(path) = literal(path) {
                        self.read(inner, &Scope::Project(path.to_string()));
                    }
                }
                tokens => {
                    self.define(tokens);
                    let assignment = self.assignment(tokens);
                    let section = self.script.sections.entry(scope.clone()).or_default();
                    section.assignments.extend(assignment);
                    dependencies::find(self.file, tokens, false, &mut section.dependencies);
                }
            }
        }
    }

    fn assignment(&self, tokens: &[Token]) -> Option<(Field, Assignment)> {
        let [Word(word, start), rest @ ..] = tokens else { return None };
        let field = Field::named(word)?;
        let value = match rest {
            [Symbol('='), Symbol('=' | '~'), ..] => return None,
            [Symbol('='), value @ ..] => self.value(value),
            [Symbol('+'), Symbol('='), ..] => Value::Computed,
            [Arguments(_) | Quoted(..) | Word(..), ..] => self.value(arguments(rest)),
            _ => return None,
        };
        Some((
            field,
            Assignment { value, location: self.file.location(*start..start + word.len()) },
        ))
    }

    /// Notes the variable or extra property that a statement defines.
    fn define(&mut self, tokens: &[Token]) {
        match tokens {
            [Word("ext", _), Block(inner)] | [Word("buildscript", _), Block(inner)] => {
                let is_ext = matches!(tokens[0], Word("ext", _));
                for statement in inner {
                    match without_receiver(statement) {
                        [Word(name, _), Symbol('='), value @ ..] if is_ext => {
                            self.set_extra(name, value)
                        }
                        tokens => self.define(tokens),
                    }
                }
            }
            [Word("ext" | "extra", _), Symbol('.'), Word(name, _), Symbol('='), value @ ..] => {
                self.set_extra(name, value)
            }
            [Word("ext" | "extra", _), Arguments(name), Symbol('='), value @ ..] => {
                literal(name).into_iter().for_each(|name| self.set_extra(name, value));
            }
            [Word("ext" | "extra", _), Symbol('.'), Word("set", _), Arguments(pair)] => {
                items(pair).take(1).filter_map(literal).for_each(|name| self.set_extra(name, &[]));
            }
            [Word("private" | "final", _), rest @ ..]
                if matches!(rest, [Word("def" | "val" | "var" | "String", _), ..]) =>
            {
                self.define(rest);
            }
            [Word("def" | "val" | "var" | "final" | "String", _), Word(name, _), rest @ ..] => {
                let mut after = rest.splitn(2, |token| matches!(token, Symbol('=')));
                let value = match (rest, after.nth(1)) {
                    ([.., Word("by", _), Word("project", _)], _) => self.property(name),
                    ([.., Word("by", _), Word("rootProject", _)], _) => {
                        Value::RootProperty((*name).into())
                    }
                    (_, value) => self.alias(value.unwrap_or_default()),
                };
                self.locals.insert((*name).into(), value);
            }
            [Word(name, _), Symbol('=' | '+'), ..] if Field::named(name).is_none() => {
                self.locals.insert((*name).into(), Value::Computed);
            }
            _ => {}
        }
    }

    fn set_extra(&mut self, name: &str, value: &[Token]) {
        self.extras.insert(name.into(), self.alias(value));
    }

    /// A variable can stand for a property. One with a text of its own could be used for anything.
    fn alias(&self, tokens: &[Token]) -> Value {
        match self.value(tokens) {
            Value::Literal(_) => Value::Computed,
            value => value,
        }
    }

    fn property(&self, name: &str) -> Value {
        self.extras.get(name).cloned().unwrap_or_else(|| Value::Property(name.into()))
    }

    fn value(&self, tokens: &[Token]) -> Value {
        let tokens = without_conversions(tokens);
        let found = match (tokens, without_receiver(tokens)) {
            ([Quoted(text, inserts)], _) => match &inserts[..] {
                [] => Some(Value::Literal(text.clone())),
                [only] if only.span == text.span() => Some(self.value(&only.code)),
                _ => None,
            },
            ([Arguments(inner)], _) => Some(self.value(inner)),
            ([Word(name, _)], _) if self.locals.contains_key(*name) => {
                self.locals.get(*name).cloned()
            }
            ([Word("rootProject", _), Symbol('.'), rest @ ..], _) => match rest {
                [Word(name @ ("version" | "group"), _)] => Field::named(name).map(Value::OfRoot),
                _ => key(rest).map(|name| match self.property(name) {
                    Value::Property(name) => Value::RootProperty(name),
                    other => other,
                }),
            },
            (
                _,
                [
                    Word("providers", _),
                    Symbol('.'),
                    Word("gradleProperty", _),
                    Arguments(name),
                    Symbol('.'),
                    Word("get", _),
                    Arguments(_),
                ],
            ) => literal(name).map(|name| Value::RootProperty(name.to_string())),
            (_, rest) => key(rest).map(|name| self.property(name)),
        };
        found.unwrap_or(Value::Computed)
    }
}

/// The property that `x`, `property("x")` or the like reads.
fn key<'t>(tokens: &'t [Token]) -> Option<&'t str> {
    match tokens {
        [Word(name, _)] if !name.starts_with(char::is_numeric) => Some(name),
        [
            Word("property" | "findProperty" | "getProperty" | "properties" | "ext" | "extra", _),
            Arguments(name),
        ] => literal(name).map(Text::as_str),
        _ => None,
    }
}

fn without_receiver<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match tokens {
        [Word("project" | "this" | "it", _), Symbol('.'), rest @ ..] | rest => rest,
    }
}

/// Drops each `as String`, `!!` and `.toString()` from the end.
fn without_conversions<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [rest @ .., Word("as", _), Word("String", _)]
    | [rest @ .., Symbol('!'), Symbol('!')]
    | [rest @ .., Symbol('.'), Word("toString", _), Arguments(_)] = tokens
    {
        tokens = rest;
    }
    tokens
}
