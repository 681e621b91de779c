//! The `host` object that a script is called with.

use std::{cell::RefCell, collections::HashMap, mem, rc::Rc};

use boa_engine::{
    Context, JsArgs, JsError, JsObject, JsResult, JsString, JsValue, NativeFunction, js_error,
    js_string,
    object::{
        IntegrityLevel, ObjectInitializer,
        builtins::{JsArray, JsPromise},
    },
};

use crate::host;

/// The listings and texts that one call passes on to the next.
///
/// The protocol's budgets start afresh for each package, but the host's cover all of `inspect`. So
/// a script that reads a root manifest for every package must not be charged for it every time.
/// Strings are immutable, so no state of a script travels with them.
#[derive(Clone, Default)]
pub struct Files(Rc<RefCell<Answers>>);

#[derive(Default)]
struct Answers {
    listings: Recent<Rc<[JsString]>>,
    texts: Recent<JsString>,
}

impl Files {
    pub fn start_call(&self) {
        let mut answers = self.0.borrow_mut();
        answers.listings.start_call();
        answers.texts.start_call();
    }

    pub fn host_object(&self, context: &mut Context) -> JsResult<JsObject> {
        context.insert_data(self.clone());
        let object = ObjectInitializer::new(context)
            .function(promising(list_files), js_string!("listFiles"), 1)
            .function(promising(read_text), js_string!("readText"), 1)
            .build();
        object.set_integrity_level(IntegrityLevel::Frozen, context)?;
        Ok(object)
    }
}

/// A function of one string that never throws: it fails by rejecting its promise.
fn promising(answer: fn(&Files, String, &mut Context) -> JsResult<JsValue>) -> NativeFunction {
    NativeFunction::from_copy_closure(move |_, arguments, context| {
        let files = context.get_data::<Files>().expect("`host_object` stored it").clone();
        let result = match arguments.get_or_undefined(0).as_string() {
            Some(argument) => answer(&files, argument.to_std_string_lossy(), context),
            None => Err(js_error!(TypeError: "the argument must be a string")),
        };
        Ok(JsPromise::from_result(result, context)?.into())
    })
}

fn list_files(files: &Files, pattern: String, context: &mut Context) -> JsResult<JsValue> {
    let paths = files.0.borrow_mut().listings.get(pattern, |pattern| {
        Ok(host::list_files(pattern)?.into_iter().map(JsString::from).collect())
    })?;
    Ok(JsArray::from_iter(paths.iter().cloned().map(JsValue::from), context).into())
}

fn read_text(files: &Files, path: String, _: &mut Context) -> JsResult<JsValue> {
    let text = files.0.borrow_mut().texts.get(path, |path| Ok(host::read_text(path)?.into()))?;
    Ok(text.into())
}

impl From<host::Refusal> for JsError {
    fn from(refusal: host::Refusal) -> Self {
        js_error!(Error: "{}", refusal.message)
    }
}

/// Keeps an answer for the next call alone, and for one use: a repeat within a call goes to the
/// host, and counts.
#[derive(Default)]
struct Recent<T> {
    previous: HashMap<String, T>,
    current: HashMap<String, T>,
}

impl<T: Clone> Recent<T> {
    fn start_call(&mut self) {
        self.previous = mem::take(&mut self.current);
    }

    fn get(&mut self, key: String, ask: impl FnOnce(&str) -> JsResult<T>) -> JsResult<T> {
        let answer = self.previous.remove(&key).map_or_else(|| ask(&key), Ok)?;
        self.current.insert(key, answer.clone());
        Ok(answer)
    }
}
