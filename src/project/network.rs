//! The `[network]` of a project.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::model::Setting;
use super::sheet::Sheet;
use super::table::TableFile;
use super::toml_file::Item;
use super::{AgentGroup, Project, parameter};
use crate::diagnostic::{Diagnostic, Place};
use crate::environment::network::Topology;
use crate::environment::spatial::is_among;
use crate::logic::{Limit, Limits};

const KINDS: [&str; 5] = ["small_world", "scale_free", "random", "edges", "empty"];

/// More links than this is a slip, which would take minutes to run out of memory.
const MOST_LINKS: f64 = 1e9;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct NetworkDeclaration {
    kind: Setting,
    degree: Option<Setting>,
    rewire: Option<Setting>,
    file: Option<TableFile>,
    /// The number that an edge list gives the first member.
    first: u64,
    agents: Vec<(String, Place)>,
}

pub(crate) struct NetworkPlan {
    pub topology: Topology,
    /// The ids of the members, as stretches.
    pub members: Vec<std::ops::Range<usize>>,
}

impl NetworkDeclaration {
    pub(super) fn read(item: Item) -> Result<NetworkDeclaration, Diagnostic> {
        item.allow(&["kind", "degree", "rewire", "file", "first", "agents"])?;
        Ok(NetworkDeclaration {
            kind: Setting::read(item.require("kind")?)?,
            degree: item.optional("degree", Setting::read)?,
            rewire: item.optional("rewire", Setting::read)?,
            file: item.optional("file", |file| TableFile::read(file, true))?,
            first: item.optional("first", Item::whole)?.unwrap_or(1),
            agents: item.each("agents", |name| Ok((name.text()?, name.place())))?,
        })
    }

    pub(super) fn resolve(
        &self,
        project: &Project,
        agents: &[AgentGroup],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<NetworkPlan, Diagnostic> {
        let has = |name: &String, group: &AgentGroup| {
            is_among(Some(std::slice::from_ref(name)), &group.name)
        };
        if let Some((name, place)) =
            self.agents.iter().find(|(name, _)| !agents.iter().any(|it| has(name, it)))
        {
            let known = Vec::from_iter(agents.iter().take(20).map(|group| &*group.name));
            return Err(super::unknown("group", name, &known).at(*place));
        }
        let (mut groups, mut members, mut next) = (Vec::new(), Vec::new(), 0_usize);
        for group in agents {
            let ids = next..next.saturating_add(group.count);
            next = ids.end;
            if self.agents.is_empty() || self.agents.iter().any(|(name, _)| has(name, group)) {
                groups.push(group);
                members.push(ids);
            }
        }
        let count = members.iter().map(|ids| ids.len()).sum();
        let kind = self.kind.get(project, "text", |kind| kind.as_str().map(str::to_owned))?;
        let topology = match &*kind {
            "small_world" => {
                let probability =
                    |value: &Value| parameter::number(value).filter(|it| (0.0..=1.0).contains(it));
                let rewire = self.required(&self.rewire, "rewire")?;
                let rewire = rewire.get(project, "a probability from 0 to 1", probability)?;
                Topology::SmallWorld { degree: self.degree(project, count, true)? as u32, rewire }
            }
            "scale_free" => {
                Topology::ScaleFree { degree: self.degree(project, count, true)? as u32 }
            }
            "random" => Topology::Random { degree: self.degree(project, count, false)? },
            "edges" => Topology::Listed(self.edges(project, &groups, warnings)?),
            "empty" => Topology::Listed(Vec::new()),
            _ => return Err(super::unknown("network", &kind, &KINDS).at(self.kind.place)),
        };
        Ok(NetworkPlan { topology, members })
    }

    fn required<'a, T>(&self, setting: &'a Option<T>, key: &str) -> Result<&'a T, Diagnostic> {
        let missing = || Diagnostic::error(format!("this kind of network needs `{key}`"));
        setting.as_ref().ok_or_else(|| missing().at(self.kind.place))
    }

    fn degree(&self, project: &Project, members: usize, is_even: bool) -> Result<f64, Diagnostic> {
        let setting = self.required(&self.degree, "degree")?;
        let wanted = if is_even { "an even number from 0 up" } else { "a number from 0 up" };
        let fits = |degree: &f64| *degree >= 0.0 && (!is_even || degree % 2.0 == 0.0);
        let degree = setting.get(project, wanted, |value| parameter::number(value).filter(fits))?;
        let problem = if degree > members.saturating_sub(1) as f64 {
            format!("in a network of {members} agents, they cannot have {degree} links each")
        } else if degree * members as f64 / 2.0 > MOST_LINKS {
            format!("a network of {members} agents with {degree} links each is too large")
        } else {
            return Ok(degree);
        };
        Err(Diagnostic::error(problem).at(setting.place).help("lower the `degree`"))
    }

    /// The first two columns of each row, as positions among the members.
    fn edges(
        &self,
        project: &Project,
        groups: &[&AgentGroup],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(u32, u32)>, Diagnostic> {
        let file = self.required(&self.file, "file")?;
        // Too many agents is reported when they are created.
        let mut limits = Limits::default();
        limits.allow_population(groups.iter().fold(0, |sum, it| it.count.saturating_add(sum)));
        let most = project.limits.get(Limit::Agents.name());
        let most = most.map_or(limits[Limit::Agents], |most| *most as usize);
        let names = Vec::from_iter(groups.iter().flat_map(|group| group.names()).take(most));
        let by_name: FxHashMap<&str, u32> = names.iter().map(|it| it.as_str()).zip(0..).collect();
        let position = |cell: &str| {
            let number = || cell.parse::<u64>().ok()?.checked_sub(self.first);
            let counted = || number().filter(|at| *at < names.len() as u64).map(|at| at as u32);
            by_name.get(cell).copied().or_else(counted)
        };
        // A first row that names a member is no header.
        let mut headless = file.clone();
        headless.header = false;
        let starts_with_edge =
            |sheet: &Sheet| sheet.rows[0].cells.iter().take(2).any(|cell| position(cell).is_some());
        let mut sheet = match headless.sheet(project) {
            Ok(sheet) if starts_with_edge(&sheet) => sheet,
            _ => file.sheet(project)?,
        };
        warnings.append(&mut sheet.warnings);
        match sheet.headings.len() {
            2 => {}
            0 | 1 => return Err(sheet.error(sheet.header_line, "an edge list needs two columns")),
            _ => {
                warnings.push(sheet.warning(
                    sheet.header_line,
                    "only the first two columns of an edge list are used",
                ))
            }
        }
        let rows = sheet.rows.iter().map(|row| (row.line, [&row.cells[0], &row.cells[1]]));
        let edge = |(line, cells): (u64, [&str; 2])| {
            let [one, other] = cells.map(|cell| {
                position(cell).ok_or_else(|| {
                    let error =
                        sheet.error(line, format!("`{cell}` is not an agent of the network"));
                    match cell {
                        "0" => error
                            .help("if the list counts from 0, write `first = 0` under `[network]`"),
                        _ => error,
                    }
                })
            });
            match (one?, other?) {
                (one, other) if one == other => {
                    Err(sheet.error(line, "this row links an agent to itself"))
                }
                ends => Ok(ends),
            }
        };
        rows.map(edge).collect()
    }
}
