//! The input log as a file: a run's first state, and all that then came from outside.
//!
//! `docs/live.md` describes the format. It is written and read as the run goes, in little memory.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::log::Opening;
use crate::agent::AgentId;
use crate::checkpoint::{self, Checked, cbor};
use crate::diagnostic::Diagnostic;
use crate::environment::{Call, Playback, Vocabulary, WorldHost};
use crate::platform::files::{self, LockedFile};
use crate::project::Extensions;
use crate::runtime::nodes::NodeSettings;
use crate::runtime::{Alarm, Ending, RunState, Simulation};
use crate::source::cannot_write;
use crate::term::{Symbol, Term};

const MAGIC: &[u8; 19] = b"tertulia input log\n";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    /// A checkpoint file. It lacks the world if that is external.
    #[serde(with = "serde_bytes")]
    checkpoint: Vec<u8>,
    real_clock: bool,
    external_world: Option<(Symbol, Vocabulary)>,
    node: Option<NodeSettings>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    /// How many rounds had begun when it was written.
    reached: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opening: Option<Opening>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    world: Vec<Call>,
    /// What agents have read from the disk: the agent, the time, the request and the result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    readings: Vec<(u32, u64, Term, Term)>,
}

pub(super) struct Writer {
    path: PathBuf,
    out: BufWriter<LockedFile>,
    /// The `reached` of the latest record, and of the run.
    written: u64,
    reached: u64,
    readings: usize,
}

impl Writer {
    /// Each frame has its length and its checksum before it.
    fn frame(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut bytes = Vec::new();
        cbor::write(value, &mut bytes).map_err(io::Error::other)?;
        let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
        self.out.write_all(&length.to_le_bytes())?;
        self.out.write_all(&crc32fast::hash(&bytes).to_le_bytes())?;
        self.out.write_all(&bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let reached = self.reached;
        if std::mem::replace(&mut self.written, reached) < reached {
            self.frame(&Record {
                reached,
                opening: None,
                world: Vec::new(),
                readings: Vec::new(),
            })?;
        }
        self.out.flush()
    }
}

pub(super) struct Reader {
    path: PathBuf,
    file: BufReader<Box<dyn Read + Send>>,
    playback: Playback,
}

impl Reader {
    /// Fewer bytes come back only at the end of the file.
    fn bytes(&mut self, count: u64) -> Checked<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = (&mut self.file).take(count).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| format!("cannot be read: {error}"))
    }

    fn number(&mut self) -> Checked<Option<u32>> {
        Ok(self.bytes(4)?.try_into().ok().map(u32::from_le_bytes))
    }

    /// `None` at the end. The last frame is cut short if the run was killed as it wrote.
    fn frame<T: DeserializeOwned>(&mut self) -> Checked<Option<T>> {
        let Some((length, checksum)) = self.number()?.zip(self.number()?) else { return Ok(None) };
        let bytes = self.bytes(length.into())?;
        if bytes.len() < length as usize {
            tracing::warn!("`{}` ends in the middle of a record", self.path.display());
            return Ok(None);
        }
        checkpoint::ensure(crc32fast::hash(&bytes) == checksum, "is damaged: a checksum is wrong")?;
        let value = cbor::read(&bytes).map_err(|cause| format!("is damaged: {cause}"))?;
        Ok(Some(value.0))
    }

    fn start(&mut self) -> Checked<RunState> {
        checkpoint::ensure(self.bytes(MAGIC.len() as u64)? == MAGIC, "is not an input log")?;
        if let Some(version) = self.number()?.filter(|version| *version != VERSION) {
            return Err(format!(
                "has version {version}, and this Tertulia reads version {VERSION}"
            ));
        }
        let header: Header = self.frame()?.ok_or("is truncated: it ends within its header")?;
        let stored = checkpoint::read(&mut &header.checkpoint[..])?;
        let state = RunState::import(&stored, &Extensions::default());
        let mut state = state.map_err(checkpoint::unusable)?;
        if let Some((name, vocabulary)) = header.external_world {
            let mut host = WorldHost::replayed(name, vocabulary, self.playback.clone());
            state.agents().for_each(|(_, agent)| host.join(agent.name));
            state.install_world(host);
        }
        let joined = header.node.map_or(Ok(()), |settings| state.become_node(settings));
        joined.map_err(|error| checkpoint::unusable(error.message().to_owned()))?;
        state.log.is_real = header.real_clock;
        state.society.readings.get_or_insert_default();
        Ok(state)
    }

    fn refusal(path: &Path, problem: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` {problem}", path.display()))
    }
}

impl Simulation {
    /// Logs the run to a file from here on. An external world must not have started.
    pub(crate) fn log_to(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.state.society.files.gather_named_sources();
        let mut first = self.state.clone();
        let world = first.society.world.take_if(|world| world.feed().is_some());
        if let Some(world) = &world {
            if world.is_java() {
                return Err(Diagnostic::error("a run with Java cannot be logged to a file")
                    .help("`repl`, `--view` and `--report` can still go back in it"));
            }
            world.start_tape();
            first.alarms.retain(|(_, alarm)| *alarm != Alarm::World);
        }
        let stored = first.export().map_err(|cause| cannot_write(path, cause))?;
        let header = Header {
            checkpoint: checkpoint::write(&stored),
            real_clock: first.log.is_real,
            node: first.nodes.map(|nodes| nodes.settings),
            external_world: world.map(|world| (world.name(), world.vocabulary().clone())),
        };
        let begin = || {
            let file = LockedFile::open(path)?;
            let file = file.ok_or_else(|| io::Error::other("another run is writing it"))?;
            file.truncate(0)?;
            let (path, out) = (path.to_owned(), BufWriter::with_capacity(1 << 16, file));
            let mut writer = Writer { path, out, written: 0, reached: 0, readings: 0 };
            writer.out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
            writer.frame(&header).and_then(|()| writer.flush()).map(|()| writer)
        };
        self.outside.writer = Some(begin().map_err(|cause| cannot_write(path, cause))?);
        self.state.society.readings.get_or_insert_default();
        Ok(())
    }

    /// The run of a log, ready to do its first round again.
    pub(crate) fn from_log(path: &Path) -> Result<Simulation, Diagnostic> {
        let file = files::open(path);
        let file = file.map_err(|it| Reader::refusal(path, &format!("cannot be read: {it}")))?;
        let (file, playback) = (BufReader::new(Box::new(file) as _), Playback::default());
        let mut reader = Reader { path: path.to_owned(), file, playback };
        let state = reader.start().map_err(|problem| Reader::refusal(path, &problem))?;
        let mut simulation = Simulation::from_state(state);
        simulation.outside.reader = Some(reader);
        Ok(simulation)
    }

    /// Whether the run is a replay, and has done all that its log holds.
    pub(crate) fn is_at_end_of_log(&self) -> bool {
        self.outside.reader.is_some() && !self.state.log.has_reached(self.state.round)
    }

    /// Writes the rounds that began at `time`, and gives the opening back.
    pub(super) fn write_record(
        &mut self,
        opening: Option<Opening>,
        time: u64,
        reached: u64,
    ) -> Option<Opening> {
        let Some(writer) = &mut self.outside.writer else { return opening };
        let society = &self.state.society;
        let world = society.world.as_ref().map_or(Vec::new(), |world| world.take_tape());
        let mut record = Record { reached, opening, world, readings: Vec::new() };
        if let Some(all) = society.readings.as_ref().and_then(|it| it.lock().ok())
            && std::mem::replace(&mut writer.readings, all.len()) != all.len()
        {
            for ((agent, at, request), result) in all.iter().filter(|((_, at, _), _)| *at >= time) {
                record.readings.push((agent.0, *at, request.clone(), result.clone()));
            }
        }
        writer.reached = reached;
        if record.opening.is_some() || !record.world.is_empty() || !record.readings.is_empty() {
            writer.written = reached;
            let written = writer.frame(&record);
            self.check_written(written);
        }
        record.opening
    }

    pub(super) fn flush_log(&mut self) {
        let flushed = self.outside.writer.as_mut().map_or(Ok(()), Writer::flush);
        self.check_written(flushed);
    }

    /// The error replaces any other ending, since the run must not count as logged.
    fn check_written(&mut self, result: io::Result<()>) {
        if let Err(cause) = result
            && let Some(writer) = self.outside.writer.take()
        {
            self.state.ending = Some(Ending::Broken(cannot_write(&writer.path, cause)));
        }
    }

    /// Reads as far as the next round, if the run is a replay. False if the log has no such round.
    /// The run then ends, provided that it `may_run`.
    pub(super) fn read_ahead(&mut self, may_run: bool) -> bool {
        let (Some(reader), state) = (&mut self.outside.reader, &mut self.state) else {
            return true;
        };
        while !state.log.has_reached(state.round) {
            match reader.frame::<Record>() {
                Ok(Some(Record { reached, opening, world, readings })) => {
                    state.log.extend(opening, reached);
                    reader.playback.load(world);
                    let read = |(agent, at, asked, result)| ((AgentId(agent), at, asked), result);
                    if let Some(Ok(mut all)) = state.society.readings.as_ref().map(|it| it.lock()) {
                        all.extend(readings.into_iter().map(read));
                    }
                    continue;
                }
                Ok(None) if may_run => state.end(Ending::Stopped(0)),
                Ok(None) => {}
                Err(problem) => state.end(Ending::Broken(Reader::refusal(&reader.path, &problem))),
            }
            return false;
        }
        true
    }
}
