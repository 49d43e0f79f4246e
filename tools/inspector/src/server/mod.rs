//! The server: who may ask, and the way from a request to the simulation's thread and back.

mod assets;

use std::net::{IpAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use crossbeam_channel::Sender;
use serde_json::json;

use crate::editor::Reload;
use crate::protocol::Ask;
use crate::refusal::Refusal;

const QUESTION_BYTES_MAX: usize = 1 << 20;
const SNAPSHOT_BYTES_MAX: usize = 1 << 30;
const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";
/// Even if a world's text did get into the page as markup, it could run nothing and send nothing.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// What a request comes to.
pub enum Call {
    Ask(Ask),
    Save,
    Load(Vec<u8>),
}

pub type Answer = Result<Vec<u8>, Refusal>;

/// What the simulation's thread is given to do.
pub enum Job {
    Call(Call, tokio::sync::oneshot::Sender<Answer>),
    /// The world's files have changed.
    Reload(Reload),
}

/// Who may ask, and where their calls go.
pub struct Access {
    pub jobs: Sender<Job>,
    pub is_open_to_others: bool,
    pub host: Option<String>,
}

struct Rejection(StatusCode, String);

fn reject<T>(status: StatusCode, cause: impl Into<String>) -> Result<T, Rejection> {
    Err(Rejection(status, cause.into()))
}

pub fn start(listener: TcpListener, access: Access) -> std::io::Result<JoinHandle<std::io::Result<()>>> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let serve = async move {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        axum::serve(listener, Router::new().fallback(respond).with_state(Arc::new(access))).await
    };
    std::thread::Builder::new().name("loci-server".into()).spawn(move || runtime.block_on(serve))
}

async fn respond(State(access): State<Arc<Access>>, request: Request) -> Response {
    let mut response = match route(&access, request).await {
        Ok((media_type, body)) => ([(header::CONTENT_TYPE, media_type)], body).into_response(),
        Err(Rejection(status, cause)) => {
            (status, [(header::CONTENT_TYPE, JSON)], json!({ "error": cause }).to_string()).into_response()
        }
    };
    response.headers_mut().extend(
        [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-store"),
        ]
        .map(|(name, value)| (name, HeaderValue::from_static(value))),
    );
    response
}

async fn route(access: &Access, request: Request) -> Result<(&'static str, Body), Rejection> {
    let (parts, body) = request.into_parts();
    access.admit(&parts.headers)?;
    let path = parts.uri.path();
    let name = if path == "/" { Some(assets::FRONT) } else { path.strip_prefix(assets::folder()) };
    if let Some((media_type, text)) = name.and_then(assets::file) {
        if !matches!(parts.method, Method::GET | Method::HEAD) {
            return reject(StatusCode::METHOD_NOT_ALLOWED, format!("{path} takes GET"));
        }
        return Ok((media_type, text.into()));
    }
    let (takes, limit, gives) = match name {
        Some("ask") => (JSON, QUESTION_BYTES_MAX, JSON),
        Some("save") => (JSON, QUESTION_BYTES_MAX, BYTES),
        Some("load") => (BYTES, SNAPSHOT_BYTES_MAX, JSON),
        _ => return reject(StatusCode::NOT_FOUND, format!("there is nothing at {path}; open the page at /")),
    };
    if parts.method != Method::POST {
        return reject(StatusCode::METHOD_NOT_ALLOWED, format!("{path} takes POST"));
    }
    // A form on another site cannot send these types.
    if text_of(&parts.headers, header::CONTENT_TYPE).and_then(|given| given.split(';').next()) != Some(takes) {
        return reject(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("{path} takes {takes}"));
    }
    let too_large =
        || Rejection(StatusCode::PAYLOAD_TOO_LARGE, format!("{path} takes a whole body of at most {limit} bytes"));
    if text_of(&parts.headers, header::CONTENT_LENGTH).and_then(|length| length.parse().ok()) > Some(limit as u64) {
        return Err(too_large());
    }
    let body = to_bytes(body, limit).await.map_err(|_| too_large())?;
    let call = match name {
        Some("save") => Call::Save,
        Some("load") => Call::Load(body.into()),
        _ => Call::Ask(
            serde_json::from_slice(&body).or_else(|cause| reject(StatusCode::BAD_REQUEST, cause.to_string()))?,
        ),
    };
    let (reply, answer) = tokio::sync::oneshot::channel();
    _ = access.jobs.send(Job::Call(call, reply));
    match answer.await {
        Ok(Ok(bytes)) => Ok((gives, bytes.into())),
        Ok(Err(refusal)) => reject(StatusCode::UNPROCESSABLE_ENTITY, refusal.to_string()),
        Err(_) => reject(StatusCode::SERVICE_UNAVAILABLE, "the simulation has stopped"),
    }
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Access {
    /// Keeps out other sites' pages: by their origin, or by the name that one has made to point at this machine.
    fn admit(&self, headers: &HeaderMap) -> Result<(), Rejection> {
        let Some(host) = text_of(headers, header::HOST) else {
            return reject(StatusCode::BAD_REQUEST, "the request has no Host");
        };
        if host.contains('@') || !host.parse().is_ok_and(|authority: Authority| self.is_called(authority.host())) {
            return reject(StatusCode::FORBIDDEN, format!("`{host}` is a foreign Host; see `loci view --host`"));
        }
        match text_of(headers, header::ORIGIN) {
            Some(origin) if !origin.eq_ignore_ascii_case(&format!("http://{host}")) => {
                reject(StatusCode::FORBIDDEN, format!("`{origin}` is a foreign Origin"))
            }
            _ => Ok(()),
        }
    }

    fn is_called(&self, name: &str) -> bool {
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || self.is_open_to_others,
            Err(_) => self.host.as_deref().into_iter().chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name)),
        }
    }
}
