//! The server: loopback only, one request a connection, and bounds on connections, sizes and time.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::assets;
use super::protocol::{Answer, Question};

const MOST_CONNECTIONS: usize = 32;
/// For a request's head and body together. Other programs' cookies for localhost count too.
const MOST_BYTES: usize = 32 << 10;
const PATIENCE: Duration = Duration::from_secs(10);
const SECURITY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// A request from the page, and the channel for its answer.
pub(super) type Call = (Question, SyncSender<Answer>);

struct Server {
    port: u16,
    token: String,
    calls: SyncSender<Call>,
}

/// Serves until the process ends. Returns the page's address, and a channel of its requests.
pub(super) fn serve() -> io::Result<(String, Receiver<Call>)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    let (port, token) =
        (listener.local_addr()?.port(), format!("{:032x}", u128::from_le_bytes(secret)));
    let address = format!("http://127.0.0.1:{port}/{token}/");
    let (calls, questions) = sync_channel(MOST_CONNECTIONS);
    let server = Arc::new(Server { port, token, calls });
    let routes = Router::new()
        .route("/{token}/ask", post(ask))
        .fallback(get(asset))
        .layer(middleware::from_fn_with_state(server.clone(), guard))
        .with_state(server);
    std::thread::Builder::new().spawn(move || runtime.block_on(accept(listener, routes)))?;
    Ok((address, questions))
}

/// Stands in for `axum::serve`, which can bound neither connections nor a request's head.
async fn accept(listener: TcpListener, routes: Router) {
    let mut http = http1::Builder::new();
    http.keep_alive(false).half_close(true).title_case_headers(true);
    // This bounds memory only roughly; `admit` applies the limit itself.
    http.max_buf_size(2 * MOST_BYTES);
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    let slots = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(10)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(PATIENCE));
        let service = TowerToHyperService::new(routes.clone());
        let connection = http.serve_connection(TokioIo::new(Box::pin(stream)), service);
        tokio::spawn(async move {
            // A connection that fails concerns only its own client.
            let _ = connection.await;
            drop(slot);
        });
    }
}

/// Every request passes through here, before any route.
async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let response = match server.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(status) => status.into_response(),
    };
    match response.status() {
        StatusCode::OK => (SECURITY_HEADERS, response).into_response(),
        refusal => (refusal, SECURITY_HEADERS, refusal.to_string()).into_response(),
    }
}

impl Server {
    fn admit(&self, request: &Request) -> Result<(), StatusCode> {
        let fields =
            request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
        let head = request.uri().to_string().len() + fields.sum::<usize>();
        if request.body().size_hint().lower().saturating_add(head as u64) > MOST_BYTES as u64 {
            return Err(StatusCode::PAYLOAD_TOO_LARGE);
        }
        let origin = only_header(request, header::ORIGIN)?;
        let host = only_header(request, header::HOST)?.ok_or(StatusCode::FORBIDDEN)?;
        let is_ours = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        let is_ours = is_ours.iter().any(|own| own == host)
            && origin.is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
        let (token, _) = token_and_name(request.uri()).ok_or(StatusCode::FORBIDDEN)?;
        // Every byte is compared, so that timing reveals nothing about the token.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        let has_token = token.len() == self.token.len() && difference == 0;
        (is_ours && has_token).then_some(()).ok_or(StatusCode::FORBIDDEN)
    }
}

/// A header that may be given at most once.
fn only_header(request: &Request, name: HeaderName) -> Result<Option<&str>, StatusCode> {
    let mut values = request.headers().get_all(name).iter();
    match (values.next(), values.next()) {
        (None, _) => Ok(None),
        (Some(only), None) => only.to_str().map(Some).or(Err(StatusCode::BAD_REQUEST)),
        _ => Err(StatusCode::BAD_REQUEST),
    }
}

fn token_and_name(uri: &Uri) -> Option<(&str, &str)> {
    uri.path().strip_prefix('/')?.split_once('/')
}

fn content(media: &str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, format!("{media}; charset=utf-8"))], body.into()).into_response()
}

async fn asset(uri: Uri) -> Result<Response, StatusCode> {
    let found = token_and_name(&uri).and_then(|(_, name)| assets::find(name));
    found.map(|(media, text)| content(media, text)).ok_or(StatusCode::NOT_FOUND)
}

async fn ask(State(server): State<Arc<Server>>, body: Body) -> Result<Response, StatusCode> {
    const BUSY: StatusCode = StatusCode::SERVICE_UNAVAILABLE;
    let body = timeout(PATIENCE, to_bytes(body, MOST_BYTES)).await;
    let body = body.or(Err(StatusCode::REQUEST_TIMEOUT))?.or(Err(StatusCode::PAYLOAD_TOO_LARGE))?;
    let question = serde_json::from_slice(&body).or(Err(StatusCode::BAD_REQUEST))?;
    let (reply, answer) = sync_channel(1);
    server.calls.try_send((question, reply)).or(Err(BUSY))?;
    let json = tokio::task::spawn_blocking(move || serde_json::to_vec(&answer.recv().ok()?).ok());
    Ok(content("application/json", json.await.ok().flatten().ok_or(BUSY)?))
}
