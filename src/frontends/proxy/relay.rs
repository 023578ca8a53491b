//! One request on its way through: refused, answered here, or sent on and its reply streamed back.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use bytes::Bytes;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Method, Request, Response, StatusCode};
use serde_json::{Value, json};

use super::conversation::ReplacementKind;
use super::shrink::{Shrunk, shrink};
use super::upstream::Upstream;
use crate::clients::claude_code::proxy::PREFIX;
use crate::memory::traffic::Traffic;

const MOST_BODY_BYTES: usize = 64 << 20;

pub type Reply = Response<BoxBody<Bytes, hyper::Error>>;

pub struct Relay {
    pub upstream: Upstream,
    /// The folder of the conversations. `None` forwards everything unchanged.
    pub journals: Option<PathBuf>,
    pub may_rewrite: bool,
    pub totals: Mutex<Traffic>,
}

impl Relay {
    pub async fn handle(self: Arc<Self>, request: Request<Incoming>) -> Reply {
        let (head, body) = request.into_parts();
        let body = read(body).await;
        if let Some(reason) = refusal(&head) {
            return error(StatusCode::FORBIDDEN, "permission_error", reason);
        }
        let whole = head.uri.path_and_query().map_or("/", |target| target.as_str());
        let target =
            whole.strip_prefix(PREFIX).filter(|rest| rest.starts_with('/')).unwrap_or(whole);
        if [whole, target].iter().any(|it| {
            it.split('?').next().and_then(|it| it.strip_prefix(PREFIX)) == Some("/health")
        }) {
            return json_reply(StatusCode::OK, &self.health());
        }
        let body = match body {
            Ok(body) => body,
            Err(reply) => return *reply,
        };
        let mut traffic =
            Traffic { requests: 1, bytes_in: body.len() as u64, ..Traffic::default() };
        let response = self.forward(&head, target, body, &mut traffic).await;
        traffic.failures += u64::from(response.is_err());
        *self.totals.lock().unwrap_or_else(PoisonError::into_inner) += traffic;
        tokio::task::spawn_blocking(move || traffic.store());
        response.map(|response| response.map(BodyExt::boxed)).unwrap_or_else(|cause| {
            error(
                StatusCode::BAD_GATEWAY,
                "api_error",
                &format!("cannot reach {}: {cause}", self.upstream.url),
            )
        })
    }

    async fn forward(
        self: &Arc<Self>,
        head: &Parts,
        target: &str,
        original: Bytes,
        traffic: &mut Traffic,
    ) -> Result<Response<Incoming>> {
        let is_messages = head.method == Method::POST && head.uri.path().ends_with("/v1/messages");
        let shrunk = if is_messages { self.shrunk(original.clone()).await } else { None };
        let Shrunk { body, unconfirmed } =
            shrunk.unwrap_or(Shrunk { body: original, unconfirmed: None });
        traffic.bytes_out = body.len() as u64;
        let response = self.upstream.send(head, target, body).await?;
        match unconfirmed {
            Some(unconfirmed) if response.status() == StatusCode::BAD_REQUEST => {
                let _ = unconfirmed.journal.freeze();
                (traffic.retries, traffic.bytes_out) = (1, unconfirmed.fallback.len() as u64);
                drop(response);
                return self.upstream.send(head, target, unconfirmed.fallback).await;
            }
            // This is on disk before the client can see any thinking that is bound to it.
            Some(unconfirmed) if response.status().is_success() => {
                let _ = unconfirmed.journal.accept(&unconfirmed.changes);
                traffic.duplicates = unconfirmed
                    .changes
                    .iter()
                    .filter(|change| change.0 == ReplacementKind::Duplicate)
                    .count() as u64;
                traffic.rewrites = unconfirmed.changes.len() as u64 - traffic.duplicates;
            }
            _ => {}
        }
        Ok(response)
    }

    /// The work runs on a thread of its own, where it holds up no reply, and where a panic only
    /// means that nothing is changed.
    async fn shrunk(self: &Arc<Self>, body: Bytes) -> Option<Shrunk> {
        let relay = Arc::clone(self);
        let work = move || shrink(&body, relay.journals.as_ref()?, relay.may_rewrite);
        tokio::task::spawn_blocking(work).await.ok()?
    }

    fn health(&self) -> Value {
        json!({
            "codegraph": crate::index::build_name(),
            "pid": std::process::id(),
            "upstream": self.upstream.url,
            "changes_requests": self.journals.is_some(),
            "rewrites_history": self.may_rewrite,
            "totals": *self.totals.lock().unwrap_or_else(PoisonError::into_inner),
        })
    }
}

/// A web page can make a browser call loopback, by its own address or by a name that it points
/// there.
fn refusal(head: &Parts) -> Option<&'static str> {
    let is_loopback = |it: &Authority| {
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|own| it.host().eq_ignore_ascii_case(own))
    };
    let host =
        head.headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if !host.as_ref().is_some_and(is_loopback) || !head.uri.authority().is_none_or(is_loopback) {
        return Some("only requests for 127.0.0.1 or localhost are served");
    }
    let is_from_page = head.headers.contains_key(header::ORIGIN)
        || head.headers.get("sec-fetch-site").is_some_and(|site| site != "none");
    is_from_page.then_some("requests from a web page are not served")
}

/// Too long a body is read to its end all the same: a client that is cut off while sending never
/// sees the refusal.
async fn read(mut body: Incoming) -> Result<Bytes, Box<Reply>> {
    let announced = body.size_hint().lower() as usize;
    let mut kept = Vec::with_capacity(if announced > MOST_BODY_BYTES { 0 } else { announced });
    let mut length = 0;
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| {
            error(StatusCode::BAD_REQUEST, "invalid_request_error", "the body was cut off")
        })?;
        let data = frame.into_data().unwrap_or_default();
        length += data.len();
        if length.max(announced) <= MOST_BODY_BYTES {
            kept.extend_from_slice(&data);
        }
    }
    if length > MOST_BODY_BYTES {
        let message = format!(
            "the request has {length} bytes, and the limit is 64 MB; run /compact, or attach less"
        );
        return Err(error(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", &message).into());
    }
    Ok(kept.into())
}

/// Gives an error in the API's own shape, which the client knows how to show.
fn error(status: StatusCode, kind: &str, message: &str) -> Reply {
    json_reply(
        status,
        &json!({"type": "error", "error": {"type": kind, "message": format!("codegraph proxy: {message}")}}),
    )
}

fn json_reply(status: StatusCode, value: &Value) -> Reply {
    let mut reply =
        Response::new(Full::from(value.to_string()).map_err(|never| match never {}).boxed());
    *reply.status_mut() = status;
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    reply
}
