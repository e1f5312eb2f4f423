//! The server: loopback only, one request a connection, and bounds on threads, sizes and time.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::assets;
use super::protocol::{Answer, Question};

const MOST_CONNECTIONS: usize = 32;
/// For a request's head and body together. Other programs' cookies for localhost count too.
const MOST_BYTES: usize = 32 << 10;
const PATIENCE: Duration = Duration::from_secs(10);
const GUARDS: &str = "Content-Security-Policy: default-src 'none'; script-src 'self'; \
    style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\nCache-Control: no-store\r\nConnection: close";

/// A question, and where its answer goes.
pub(super) type Call = (Question, SyncSender<Answer>);

/// An HTTP status, which is also the whole text of a refusal.
type Status = &'static str;
const BAD_REQUEST: Status = "400 Bad Request";
const FORBIDDEN: Status = "403 Forbidden";
const TOO_LARGE: Status = "413 Content Too Large";
const BUSY: Status = "503 Service Unavailable";

struct Server {
    port: u16,
    token: String,
    calls: SyncSender<Call>,
}

/// Serves until the process ends. Gives the page's address, and the questions that it asks.
pub(super) fn serve() -> io::Result<(String, Receiver<Call>)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    let (port, token) =
        (listener.local_addr()?.port(), format!("{:032x}", u128::from_le_bytes(secret)));
    let address = format!("http://127.0.0.1:{port}/{token}/");
    let (calls, questions) = sync_channel(MOST_CONNECTIONS);
    let server = Arc::new(Server { port, token, calls });
    thread::Builder::new().spawn(move || {
        for connection in listener.incoming() {
            match connection {
                // Each connection holds one reference. One that gets no thread is just closed.
                Ok(stream) if Arc::strong_count(&server) <= MOST_CONNECTIONS => {
                    let server = server.clone();
                    let _ = thread::Builder::new().spawn(move || server.attend(stream));
                }
                _ => thread::sleep(Duration::from_millis(10)),
            }
        }
    })?;
    Ok((address, questions))
}

impl Server {
    fn attend(&self, mut stream: TcpStream) -> io::Result<()> {
        let (deadline, mut request, mut chunk) = (Instant::now() + PATIENCE, Vec::new(), [0; 4096]);
        let (status, media, body) = loop {
            // A time-out of zero is an error, which ends the connection too.
            stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
            match stream.read(&mut chunk)? {
                0 => return Ok(()),
                count => request.extend(&chunk[..count]),
            }
            match self.respond(&request) {
                Ok(None) => {}
                Ok(Some((media, body))) => break ("200 OK", media, body),
                Err(status) => break (status, "text/plain", status.into()),
            }
        };
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.set_nodelay(true)?;
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {media}; charset=utf-8\r\n\
             Content-Length: {}\r\n{GUARDS}\r\n\r\n",
            body.len()
        );
        stream.write_all(head.as_bytes())?;
        stream.write_all(&body)
    }

    /// The media type and body of the response, once the request is whole.
    fn respond(&self, bytes: &[u8]) -> Result<Option<(&'static str, Vec<u8>)>, Status> {
        if bytes.len() > MOST_BYTES {
            return Err(TOO_LARGE);
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(head) = request.parse(bytes).or(Err(BAD_REQUEST))? else {
            return Ok(None);
        };
        let header = |name: &str| {
            let mut found = request.headers.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
            match (found.next(), found.next()) {
                (None, _) => Ok(None),
                (Some(only), None) => str::from_utf8(only.value).map(Some).or(Err(BAD_REQUEST)),
                _ => Err(BAD_REQUEST),
            }
        };
        let length = header("content-length")?.map_or(Ok(0), str::parse).or(Err(BAD_REQUEST))?;
        if length > MOST_BYTES {
            return Err(TOO_LARGE);
        }
        let Some(body) = bytes.get(head..head + length) else { return Ok(None) };
        let path = request.path.unwrap_or_default();
        let name = self.admit(path, header("host")?, header("origin")?).ok_or(FORBIDDEN)?;
        match (request.method, name) {
            (Some("POST"), "ask") => Ok(Some(("application/json", self.ask(body)?))),
            (Some("GET"), _) => {
                let (media, text) = assets::find(name).ok_or("404 Not Found")?;
                Ok(Some((media, text.into())))
            }
            _ => Err("405 Method Not Allowed"),
        }
    }

    /// What follows the token in the path, if the request may come in.
    fn admit<'a>(
        &self,
        path: &'a str,
        host: Option<&str>,
        origin: Option<&str>,
    ) -> Option<&'a str> {
        let host = host?;
        let is_ours = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        let is_ours = is_ours.iter().any(|own| own == host)
            && origin.is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
        let (token, name) = path.split('?').next()?.strip_prefix('/')?.split_once('/')?;
        // Every byte is compared, so that the time taken tells nothing about the token.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        (is_ours && token.len() == self.token.len() && difference == 0).then_some(name)
    }

    fn ask(&self, body: &[u8]) -> Result<Vec<u8>, Status> {
        let question = serde_json::from_slice(body).or(Err(BAD_REQUEST))?;
        let (reply, answer) = sync_channel(1);
        self.calls.try_send((question, reply)).or(Err(BUSY))?;
        serde_json::to_vec(&answer.recv().or(Err(BUSY))?).or(Err(BUSY))
    }
}
