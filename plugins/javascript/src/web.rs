//! The globals `fetch`, `Headers`, `Request`, `Response` and `URL`.
//!
//! They are boa_runtime's, set back to the shape that the protocol gives them.

use std::{cell::RefCell, rc::Rc};

use boa_engine::{
    Context, Finalize, JsData, JsError, JsObject, JsResult, JsString, JsValue, NativeFunction,
    Trace, class::Class, js_string, object::builtins::JsFunction,
};
use boa_runtime::{
    fetch::{self, Fetcher, headers::JsHeaders, request::JsRequest, response::JsResponse},
    url::Url,
};

use crate::host;

pub fn register(context: &mut Context) -> JsResult<()> {
    Url::register(None, context)?;
    fetch::register(HostFetcher, None, context)?;

    let array = context.intrinsics().constructors().array().constructor();
    let array_from = function(&array, "from", context)?;
    let headers = prototype::<JsHeaders>(context);
    for name in ["entries", "keys", "values"] {
        let listing = NativeFunction::from_copy_closure_with_captures(
            |this, _, (iterate, array_from), context| {
                let iterator = iterate.call(this, &[], context)?;
                array_from.call(&JsValue::undefined(), &[iterator], context)
            },
            (function(&headers, name, context)?, array_from.clone()),
        );
        headers.set(js_string!(name), listing.to_js_function(context.realm()), true, context)?;
    }

    for (object, name) in [
        (context.global_object(), "HeadersIterator"),
        (prototype::<JsRequest>(context), "clone"),
        (prototype::<JsResponse>(context), "clone"),
        (prototype::<JsResponse>(context), "ok"),
        (prototype::<JsResponse>(context), "redirected"),
    ] {
        object.delete_property_or_throw(js_string!(name), context)?;
    }
    Ok(())
}

fn prototype<C: Class>(context: &Context) -> JsObject {
    context.get_global_class::<C>().expect("`fetch::register` adds the class").prototype()
}

fn function(object: &JsObject, name: &str, context: &mut Context) -> JsResult<JsFunction> {
    object.get(js_string!(name), context)?.try_js_into(context)
}

#[derive(Trace, Finalize, JsData)]
struct HostFetcher;

impl Fetcher for HostFetcher {
    async fn fetch(
        self: Rc<Self>,
        request: JsRequest,
        _signal: Option<JsObject>,
        _: &RefCell<&mut Context>,
    ) -> JsResult<JsResponse> {
        let (head, body) = request.into_inner().into_parts();
        let headers = head.headers.iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        let response = host::fetch(&host::Request {
            method: head.method.to_string(),
            url: head.uri.to_string(),
            headers: headers.collect(),
            body,
            extra: Vec::new(),
        })?;

        let mut builder = http::Response::builder().status(response.status);
        for (name, value) in response.headers {
            builder = builder.header(name, value);
        }
        let message = builder.body(response.body).map_err(JsError::from_rust)?;
        Ok(JsResponse::basic(JsString::from(response.url), message))
    }
}
