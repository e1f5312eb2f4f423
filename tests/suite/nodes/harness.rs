//! A NATS server of the test's own on loopback, nodes that join it, and a link that can be cut.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::support::{Run, command, folder_with};

/// Only a test that has failed waits this long.
pub const PATIENCE: Duration = Duration::from_secs(400);

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Ends with the test, however that ends.
pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// A server, and a folder that it shares with its nodes.
pub struct Site {
    server: Option<Process>,
    pub port: u16,
    pub folder: TempDir,
}

impl Site {
    pub fn new(files: &[(&str, &str)]) -> Site {
        Site::configured(folder_with(files), "jetstream { store_dir: store }")
    }

    pub fn configured(folder: TempDir, settings: &str) -> Site {
        let mut site = Site { server: None, port: free_port(), folder };
        let settings = format!("listen: \"127.0.0.1:{}\"\n{settings}\n", site.port);
        fs::write(site.folder.path().join("server.conf"), settings).unwrap();
        site.start_server();
        site
    }

    pub fn start_server(&mut self) {
        let log = self.folder.path().join("server.log");
        let mut server = Command::new("nats-server");
        server.args(["-c", "server.conf"]).current_dir(self.folder.path());
        let server = server.stderr(fs::File::create(&log).unwrap()).spawn();
        let server = self.server.insert(Process(server.expect("nats-server is on the path")));
        wait_until(|| {
            let log = fs::read_to_string(&log).unwrap();
            assert!(server.0.try_wait().unwrap().is_none(), "{log}");
            log.contains("Server is ready")
        });
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// Runs `tertulia run WORDS` as a node.
    pub fn node(&self, name: &str, nodes: &str, words: &str) -> Node {
        self.node_at(&self.url(), name, nodes, words)
    }

    pub fn node_at(&self, url: &str, name: &str, nodes: &str, words: &str) -> Node {
        let output =
            || tempfile::NamedTempFile::new_in(self.folder.path()).unwrap().keep().unwrap();
        let ((stdout, out), (stderr, err)) = (output(), output());
        let mut node = command(self.folder.path());
        node.args(["run", "--clock", "real", "--nats", url, "--node", name, "--nodes", nodes]);
        if !words.contains("--node-timeout") {
            node.args(["--node-timeout", "20s"]);
        }
        node.args(words.split(' ')).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Node { process: Process(node.spawn().unwrap()), out, err }
    }
}

pub struct Node {
    process: Process,
    out: PathBuf,
    err: PathBuf,
}

impl Node {
    fn output(&self) -> (String, String) {
        (fs::read_to_string(&self.out).unwrap(), fs::read_to_string(&self.err).unwrap())
    }

    pub fn has_written(&self, text: &str) -> bool {
        let (out, err) = self.output();
        out.contains(text) || err.contains(text)
    }

    /// Waits until it has written this to either stream.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let began = Instant::now();
        loop {
            let has_ended = self.process.0.try_wait().unwrap().is_some();
            if self.has_written(text) {
                return;
            }
            let (out, err) = self.output();
            assert!(!has_ended && began.elapsed() < PATIENCE, "no `{text}` in\n{out}{err}");
            thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.process.0.id() as i32), signal)
            .unwrap();
    }

    #[track_caller]
    pub fn finish(mut self) -> Run {
        let began = Instant::now();
        while self.process.0.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < PATIENCE, "it never ended: {:?}", self.output());
            thread::sleep(Duration::from_millis(10));
        }
        let (stdout, stderr) = self.output();
        Run { stdout, stderr, status: self.process.0.wait().unwrap().code().unwrap() }
    }
}

/// Passes connections on to the test's server.
pub struct Relay {
    pub url: String,
    /// While the first is set, data is swallowed. While the second is, connections are closed.
    faults: Arc<[AtomicBool; 2]>,
}

impl Relay {
    pub fn to(site: &Site) -> Relay {
        let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), site.port);
        let url = format!("nats://{}", listener.local_addr().unwrap());
        let faults = Arc::<[AtomicBool; 2]>::default();
        let shared = faults.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(("127.0.0.1", port)) else { continue };
                for (from, to) in [(&near, &far), (&far, &near)] {
                    let (from, to, faults) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), shared.clone());
                    thread::spawn(move || pump(from, to, &faults));
                }
            }
        });
        Relay { url, faults }
    }

    /// Loses whatever is sent for a while, and then breaks the connections.
    pub fn cut(&self) {
        for fault in &*self.faults {
            fault.store(true, Ordering::SeqCst);
            thread::sleep(Duration::from_millis(700));
        }
        self.faults.iter().for_each(|fault| fault.store(false, Ordering::SeqCst));
    }
}

fn pump(mut from: TcpStream, mut to: TcpStream, [swallows, closes]: &[AtomicBool; 2]) {
    let (mut buffer, mut has_lost) = ([0; 4096], false);
    from.set_read_timeout(Some(Duration::from_millis(50))).and(to.set_nodelay(true)).unwrap();
    while !closes.load(Ordering::SeqCst) {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {}
            Ok(1..) if swallows.load(Ordering::SeqCst) => has_lost = true,
            Ok(count @ 1..) if !has_lost && to.write_all(&buffer[..count]).is_ok() => {}
            _ => break,
        }
    }
    drop(to.shutdown(std::net::Shutdown::Both));
}

/// A program that speaks the text protocol of NATS. It keeps the latest subject to reply to.
pub struct Client(BufReader<TcpStream>, Option<String>);

impl Client {
    pub fn subscribed(site: &Site, subject: &str) -> Client {
        let stream = TcpStream::connect(("127.0.0.1", site.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut client = Client(BufReader::new(stream), None);
        write!(client.0.get_mut(), "CONNECT {{\"verbose\":false}}\r\nSUB {subject} 1\r\nPING\r\n")
            .unwrap();
        while client.line() != "PONG" {}
        client
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(self.0.read_line(&mut line).unwrap() > 0);
        line.trim_end().to_owned()
    }

    pub fn publish(&mut self, subject: &str, payload: impl AsRef<[u8]>) {
        let head = format!("PUB {subject} {}\r\n", payload.as_ref().len());
        self.0.get_mut().write_all(&[head.as_bytes(), payload.as_ref(), b"\r\n"].concat()).unwrap();
    }

    /// Answers the latest message as JetStream does when it has stored one.
    pub fn acknowledge(&mut self) {
        let subject = self.1.take().unwrap();
        self.publish(&subject, "{}");
    }

    pub fn receive(&mut self) -> String {
        loop {
            match self.line() {
                line if line == "PING" => self.0.get_mut().write_all(b"PONG\r\n").unwrap(),
                line if line.starts_with("MSG") => {
                    self.1 = line.split(' ').nth(3).map(str::to_owned);
                    let mut payload = vec![0; line.rsplit(' ').next().unwrap().parse().unwrap()];
                    self.0.read_exact(&mut payload).unwrap();
                    return String::from_utf8(payload).unwrap();
                }
                _ => {}
            }
        }
    }
}
