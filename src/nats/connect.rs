//! Connecting to a server. Secrets are read here, and go nowhere but to the client.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use percent_encoding::percent_decode_str;

use super::Failure;
use crate::diagnostic::Diagnostic;
use crate::platform::settings::variable;
use crate::runtime::nodes::LONGEST_LINE;
use crate::term::Symbol;

const LONGEST_KEY_FILE: u64 = 1 << 20;
/// A link on which two pings go unanswered is opened again.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(2);
const RECONNECT_DELAY: Duration = Duration::from_millis(100);
/// Room for a batch's envelope.
const ENVELOPE: usize = 1000;

/// Where the server is, and how to get in. It holds secrets, so it cannot be printed.
pub(crate) struct Access {
    /// URLs, set apart by commas.
    pub urls: String,
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    /// The certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// Takes any user and password out of a URL. No error quotes it.
fn address(
    text: &str,
    user: &mut Option<String>,
    password: &mut Option<String>,
) -> Failure<ServerAddr> {
    let invalid = || {
        Diagnostic::error("the URL after `--nats` is not valid").help(
            "write it as nats://HOST:PORT or tls://HOST:PORT, and percent-encode any password in it",
        )
    };
    let mut url = text.trim().parse::<ServerAddr>().map_err(|_| invalid())?.into_inner();
    if url.path().len() > 1 || url.query().is_some() || url.fragment().is_some() {
        return Err(invalid());
    }
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    if !url.username().is_empty() {
        (*user, *password) = (Some(decoded(url.username())), url.password().map(decoded));
    }
    url.set_username("").and(url.set_password(None)).map_err(|()| invalid())?;
    ServerAddr::from_url(url).map_err(|_| invalid())
}

/// A file as `nsc` writes it, or one with only the seed of an NKey.
fn with_credentials(options: ConnectOptions, path: &Path) -> Failure<ConnectOptions> {
    let unusable =
        |why: &str| Diagnostic::error(format!("the credentials in `{}` {why}", path.display()));
    let bytes = crate::platform::files::read(path, LONGEST_KEY_FILE);
    let bytes = bytes.map_err(|cause| unusable(&format!("cannot be read: {cause}")))?;
    match String::from_utf8_lossy(&bytes).trim() {
        seed if seed.starts_with("SU") && !seed.contains('\n') => Ok(options.nkey(seed.to_owned())),
        text => options
            .credentials(text)
            .map_err(|_| unusable("are neither a .creds file nor an NKey seed")),
    }
}

async fn report(event: Event) {
    match event {
        Event::Disconnected => tracing::warn!("the connection to NATS is lost; trying again"),
        Event::ServerError(error) => tracing::warn!("the NATS server says: {error}"),
        _ => {}
    }
}

impl Access {
    pub(super) async fn connect(&self, node: Symbol) -> Failure<Client> {
        crate::platform::sandbox::check_outside()
            .map_err(|cause| Diagnostic::error(format!("cannot join a society: {cause}")))?;
        let (mut user, mut password) = match variable("NATS_USER") {
            Some(user) => (Some(user), Some(variable("NATS_PASSWORD").unwrap_or_default())),
            None => (variable("NATS_TOKEN"), None),
        };
        let servers = self.urls.split(',').map(|url| address(url, &mut user, &mut password));
        let servers = servers.collect::<Failure<Vec<_>>>()?;
        let mut options = ConnectOptions::new()
            .name(format!("tertulia {node}"))
            .ping_interval(PING_INTERVAL)
            .request_timeout(Some(REQUEST_TIMEOUT))
            .subscription_capacity(4096)
            .reconnect_delay_callback(|attempts| RECONNECT_DELAY * u32::from(attempts > 1))
            .event_callback(report);
        options = match (user, password) {
            (Some(user), Some(password)) => options.user_and_password(user, password),
            (Some(token), None) => options.token(token),
            (None, _) => options,
        };
        if let Some(path) = &self.credentials {
            options = with_credentials(options, path)?;
        }
        if let Some(path) = self.authority.clone() {
            options = options.add_root_certificates(path).require_tls(true);
        }
        if let Some((certificate, key)) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        let shown = Vec::from_iter(servers.iter().map(|it| format!("{}:{}", it.host(), it.port())))
            .join(", ");
        let client = options.connect(servers).await.map_err(|cause| {
            Diagnostic::error(format!("cannot connect to the NATS server at {shown}: {cause}"))
                .help(match cause.kind() {
                    ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                        "set NATS_USER and NATS_PASSWORD, or NATS_TOKEN, or give `--nats-creds`"
                    }
                    ConnectErrorKind::Tls => {
                        "`--nats-ca` names the authority of the server's certificate"
                    }
                    _ => "check the address, and that a server runs there: `nats-server -js`",
                })
        })?;
        match client.server_info().max_payload {
            most if most < LONGEST_LINE + ENVELOPE => Err(Diagnostic::error(format!(
                "the NATS server takes only {most} bytes in a message"
            ))
            .help("set its `max_payload` to at least the default, 1MB")),
            _ => Ok(client),
        }
    }
}
