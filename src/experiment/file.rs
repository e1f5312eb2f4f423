//! Reading experiment files.

use super::design::{Experiment, Seeds, Setting};
use super::{Range, Sampling};
use crate::diagnostic::Diagnostic;
use crate::project::toml_file::Item;
use crate::project::{Project, toml_file, value_text};
use crate::source;
use crate::source::{Files, path};

const VERSION: u64 = 1;

/// The folder, and the stem of the file, in which a project keeps its experiments.
const HOME: &str = "experiments";

/// Keys that can be set at the top of a file for all its experiments.
const SHARED: [&str; 10] = [
    "set",
    "seeds",
    "until",
    "max_cycles",
    "strict",
    "metrics",
    "sample",
    "axis",
    "labels",
    "units",
];

/// The experiments that are kept beside a project's file.
pub(crate) fn experiments_of(project: &Project) -> Result<Vec<Experiment>, Diagnostic> {
    let home = path::join(project.files().base(), HOME);
    let single = format!("{HOME}.toml");
    let beside =
        source::list(project.files().base()).contains(&single).then(|| format!("{home}.toml"));
    let inside = source::list(&home)
        .into_iter()
        .filter(|name| name.ends_with(".toml") && !name.starts_with('.'));
    let mut designs = Vec::new();
    for name in beside.into_iter().chain(inside.map(|name| path::join(&home, &name))) {
        read(&name, &mut designs)?;
    }
    Ok(designs)
}

/// If this is an experiment file: the folder of its project, and its experiments.
pub(crate) fn experiments_in_file(
    name: &str,
) -> Result<Option<(String, Vec<Experiment>)>, Diagnostic> {
    if path::stem_and_extension(name).1 != "toml" {
        return Ok(None);
    }
    let table = Files::default().open(name)?.text.parse::<toml::Table>();
    if table.is_ok_and(|table| !table.contains_key(HOME)) {
        return Ok(None);
    }
    let mut designs = Vec::new();
    read(name, &mut designs)?;
    let folder = path::folder_of(name);
    let absolute = crate::platform::files::absolute(name).unwrap_or_default();
    let at_home = match folder {
        "" => absolute.parent().is_some_and(|parent| parent.ends_with(HOME)),
        _ => path::file_name(folder) == HOME,
    };
    Ok(Some((path::join(folder, if at_home { ".." } else { "." }), designs)))
}

fn read(name: &str, designs: &mut Vec<Experiment>) -> Result<(), Diagnostic> {
    // Kept apart from the project's files: editing an experiment must not invalidate its results.
    let blank = Experiment::default();
    let files = blank.files.clone();
    let outcome = toml_file::read(&files.open(name)?, VERSION, |top| {
        top.allow(&[&["version", HOME][..], &SHARED].concat())?;
        let shared = with_shared_keys(blank, top)?;
        for item in top.require(HOME)?.entries()? {
            let fault =
                |fault| Diagnostic::error(format!("`{}` {fault}", item.key)).at(item.key_place());
            if item.key.is_empty()
                || item.key.contains(|it: char| !it.is_alphanumeric() && !"_-".contains(it))
            {
                return Err(
                    fault("cannot name an experiment").help("use letters, digits, `_` and `-`")
                );
            }
            if designs.iter().any(|design| design.name.as_deref() == Some(item.key)) {
                return Err(fault("already names an experiment in another file"));
            }
            designs.push(experiment(shared.clone(), item)?);
        }
        Ok(())
    });
    outcome.map_err(|error| files.quote(error))
}

fn experiment(shared: Experiment, item: Item) -> Result<Experiment, Diagnostic> {
    item.allow(
        &[&["description", "grid", "cases", "ranges", "random", "latin_hypercube"][..], &SHARED]
            .concat(),
    )?;
    let mut design = with_shared_keys(shared, item)?;
    design.name = Some(item.key.to_owned());
    design.description = item.optional("description", Item::text)?.unwrap_or_default();
    let axes = item.optional("grid", Item::entries)?.unwrap_or_default();
    design.grid.retain(|fixed| axes.iter().all(|axis| axis.key != fixed.key));
    for axis in &axes {
        design.grid.push(setting(*axis, axis.items())?);
    }
    let in_case = |entry: Item| match axes.iter().any(|axis| axis.key == entry.key) {
        true => Err(entry.error(format!("`{}` is both in a case and in the grid", entry.key))),
        false => setting(entry, vec![entry]),
    };
    design.cases = item.each("cases", |case| case.entries()?.into_iter().map(in_case).collect())?;
    for entry in item.optional("ranges", Item::entries)?.unwrap_or_default() {
        let [low, high] = entry.items()[..] else {
            return Err(entry.expected("two numbers, such as [0, 0.5]"));
        };
        if axes.iter().any(|axis| axis.key == entry.key) {
            return Err(
                entry.error(format!("`{}` has a range, and is also in the grid", entry.key))
            );
        }
        let (key, ends) = (entry.key.to_owned(), [low.number()?, high.number()?]);
        design.set_range(Range { key, ends, place: Some(entry.key_place()) });
    }
    design.sampling = match (item.get("random"), item.get("latin_hypercube")) {
        (Some(one), Some(_)) => {
            return Err(one.error("give `random` or `latin_hypercube`, not both"));
        }
        (Some(count), None) => Some(Sampling::Random(count.whole()? as usize)),
        (None, Some(count)) => Some(Sampling::LatinHypercube(count.whole()? as usize)),
        (None, None) => None,
    };
    Ok(design)
}

fn with_shared_keys(mut design: Experiment, item: Item) -> Result<Experiment, Diagnostic> {
    for entry in item.entries()? {
        match entry.key {
            "seeds" => design.seeds = seeds(entry)?,
            "until" => design.stopping.until = Some(duration(entry)?),
            "max_cycles" => design.stopping.max_cycles = Some(entry.whole()?),
            "strict" => design.stopping.strict = entry.flag()?,
            "metrics" => design.metrics = item.each(entry.key, Item::text)?,
            "sample" => match duration(entry)? {
                0 => return Err(entry.expected("a duration above 0")),
                interval => design.stopping.sample = Some(interval),
            },
            "axis" => design.presentation.axis = Some(entry.text()?),
            "labels" | "units" => {
                let words = &mut design.presentation;
                let words =
                    if entry.key == "labels" { &mut words.labels } else { &mut words.units };
                for name in entry.entries()? {
                    words.insert(name.key.to_owned(), name.text()?);
                }
            }
            "set" => {
                for fixed in entry.entries()? {
                    design.set(setting(fixed, vec![fixed])?);
                }
            }
            _ => {}
        }
    }
    Ok(design)
}

fn setting(item: Item, values: Vec<Item>) -> Result<Setting, Diagnostic> {
    if values.is_empty() {
        return Err(item.error(format!("`{}` has no values to try", item.key)));
    }
    let values = values.into_iter().map(|value| Ok(value_text(&value.value()?)));
    let values = values.collect::<Result<_, Diagnostic>>()?;
    Ok(Setting { key: item.key.to_owned(), values, place: Some(item.key_place()) })
}

fn seeds(item: Item) -> Result<Seeds, Diagnostic> {
    match item.value()? {
        toml::Value::Array(seeds) if !seeds.is_empty() => {
            item.items().into_iter().map(Item::whole).collect::<Result<_, _>>().map(Seeds::Listed)
        }
        other => value_text(&other).parse().map_err(|_| {
            item.expected("a count from 1 up, a range such as \"101..130\", or a list")
        }),
    }
}

fn duration(item: Item) -> Result<u64, Diagnostic> {
    crate::runtime::parse_duration(&item.text()?).map_err(|cause| item.error(cause))
}
