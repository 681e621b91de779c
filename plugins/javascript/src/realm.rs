//! Evaluates a script. Each use builds a new realm, so nothing that a script does outlives it.

use std::{error::Error, path::Path, rc::Rc};

use boa_engine::{
    Context, JsError, JsObject, JsResult, JsValue, Module, Source, builtins::promise::PromiseState,
    context::time::FixedClock, js_string, object::builtins::JsPromise,
};
use serde_json::Value;

use crate::{files::Files, imports, plugin::Failure, web};

/// The script's name in stack traces.
const SCRIPT_NAME: &str = "<plugin>";

/// The protocol allows 256 nested calls, and Boa counts one that passes through a built-in, such
/// as `map`, twice. Only those use the Wasm stack, and this many of them fit in it.
const CALL_DEPTH: usize = 640;

/// Values on Boa's stack, which is in the heap. The protocol allows 10,240 for 256 calls.
const STACK_VALUES: usize = 1 << 20;

/// The script's `metadata` export.
pub fn metadata(script: &str) -> Result<Value, Failure> {
    in_new_realm(|context| {
        let module = load(script, context)?;
        default_export(&module, context)?;
        let metadata = imports::export(&module, "metadata", context)?;
        to_json("the `metadata` export", &metadata, context)
    })
}

/// What the script's default export answers to `request`.
pub fn call(script: &str, request: &Value, files: &Files) -> Result<Value, Failure> {
    in_new_realm(|context| {
        let arguments = [JsValue::from_json(request, context)?, files.host_object(context)?.into()];
        let module = load(script, context)?;
        let function = default_export(&module, context)?;
        let returned = function.call(&JsValue::undefined(), &arguments, context)?;
        let response = settle(&JsPromise::resolve(returned, context)?, context)?;
        to_json("the response", &response, context)
    })
}

/// Why a realm gave no value. What was thrown can be put into words only while the realm lives.
enum Stop {
    Thrown(JsError),
    Failed(Failure),
}

impl From<JsError> for Stop {
    fn from(error: JsError) -> Self {
        Self::Thrown(error)
    }
}

fn in_new_realm(work: impl FnOnce(&mut Context) -> Result<Value, Stop>) -> Result<Value, Failure> {
    let mut context = new_realm().expect("setting up a realm runs no script");
    work(&mut context).map_err(|stop| match stop {
        Stop::Thrown(error) => Failure::Script(describe(error, &mut context)),
        Stop::Failed(failure) => failure,
    })
}

fn new_realm() -> JsResult<Context> {
    let mut context = Context::builder()
        .clock(Rc::new(FixedClock::from_millis(0)))
        .module_loader(Rc::new(imports::Loader::default()))
        .build()?;
    context.runtime_limits_mut().set_recursion_limit(CALL_DEPTH);
    context.runtime_limits_mut().set_stack_size_limit(STACK_VALUES);
    // With a clock that stands still, its timeout would keep the job queue busy for ever.
    let atomics = context.intrinsics().objects().atomics();
    atomics.delete_property_or_throw(js_string!("waitAsync"), &mut context)?;
    web::register(&mut context)?;
    Ok(context)
}

/// Runs the module's top level.
fn load(script: &str, context: &mut Context) -> Result<Module, Stop> {
    let source = Source::from_bytes(script).with_path(Path::new(SCRIPT_NAME));
    let module = Module::parse(source, None, context)?;
    settle(&module.load_link_evaluate(context), context)?;
    Ok(module)
}

fn default_export(module: &Module, context: &mut Context) -> Result<JsObject, Stop> {
    let export = imports::export(module, "default", context)?;
    export.as_callable().ok_or_else(|| broken("the default export is not a function".into()))
}

fn settle(promise: &JsPromise, context: &mut Context) -> Result<JsValue, Stop> {
    context.run_jobs()?;
    match promise.state() {
        PromiseState::Fulfilled(value) => Ok(value),
        PromiseState::Rejected(reason) => Err(JsError::from_opaque(reason).into()),
        // There are no timers, and the host answers at once, so nothing is left to wait for. Boa
        // drops a limit's error in a function that has resumed, which leaves its promise pending.
        PromiseState::Pending => Err(Stop::Failed(Failure::Script(format!(
            "it waits for a promise that never settles, or made over {CALL_DEPTH} recursive calls"
        )))),
    }
}

fn to_json(what: &str, value: &JsValue, context: &mut Context) -> Result<Value, Stop> {
    match value.to_json(context) {
        Ok(Some(json)) => Ok(json),
        Ok(None) => Err(broken(format!("{what} is undefined"))),
        Err(error) => Err(broken(format!("{what} is not JSON: {}", describe(error, context)))),
    }
}

fn broken(cause: String) -> Stop {
    Stop::Failed(Failure::Protocol(cause))
}

/// The message of what was thrown, and the innermost place in the script if Boa knows one.
fn describe(error: JsError, context: &mut Context) -> String {
    let place = innermost_place(&error.to_string());
    let message = match error.into_opaque(context) {
        Ok(thrown) => display(&thrown, context),
        Err(engine) => root_cause(&engine).to_string(),
    };
    match place {
        Some((line, column)) => format!("{message} (line {line}, column {column})"),
        None => message,
    }
}

/// A limit that is reached inside one of Boa's own steps comes wrapped in that step's complaint.
fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a dyn Error {
    error.source().map_or(error, root_cause)
}

fn display(thrown: &JsValue, context: &mut Context) -> String {
    let is_plain_data = thrown.as_object().is_some_and(|object| object.is_ordinary());
    match thrown.to_string(context) {
        Ok(text) if !is_plain_data => text.to_std_string_lossy(),
        _ => thrown.display().to_string(),
    }
}

/// Boa gives out a stack trace only as text, with lines such as `    at read (<plugin>:7:3)`.
fn innermost_place(trace: &str) -> Option<(u32, u32)> {
    trace.split("\n    at ").skip(1).find_map(|frame| {
        let (_, place) = frame.rsplit_once(SCRIPT_NAME)?;
        let (line, column) = place.strip_prefix(':')?.strip_suffix(')')?.split_once(':')?;
        Some((line.parse().ok()?, column.parse().ok()?))
    })
}
