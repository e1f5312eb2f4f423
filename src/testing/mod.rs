//! Finding and running the plans labelled `@[test]`.
//!
//! As in Jason, a file is one agent, and its tests are intentions that start together.

mod protection;
mod run;
mod setting;
mod start;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::agent::AgentId;
use crate::diagnostic::{Diagnostic, Place};
use crate::index::Idx;
use crate::program::{self, Program};
use crate::project::{USUAL_FOLDERS, is_project_file};
use crate::runtime::{Simulation, load_programs};
use crate::source;
use crate::source::{Files, path};
use crate::term::{PlanParts, Symbol, Term, TriggerKind, sym};

pub(crate) use run::Timeout;
pub use run::{TestReport, TestVerdict};
pub(crate) use setting::{Setting, submissions_in};
pub(crate) use start::{StartedTest, has_tests, start_with_tests};

/// Where a Jason or JaCaMo project keeps its tests and the files that only tests include.
const TEST_FOLDERS: [&str; 4] =
    ["/src/test/jason/", "/src/test/agt/", "/src/test/asl/", "/src/test/inc/"];
const HELPER_FOLDERS: [&str; 5] =
    ["inc", "src/test/jason/inc", "src/test/inc", "src/test/agt/inc", "src/test/asl/inc"];

#[derive(Clone)]
struct Test {
    name: String,
    goal: Term,
    place: Option<Place>,
}

/// Which tests to run, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOptions {
    /// Only the tests whose names contain this text are run.
    pub filter: String,
    /// The seed of each file's run.
    pub seed: u64,
    /// A test that is still running after this many rounds fails.
    pub max_rounds: u64,
}

impl Default for TestOptions {
    fn default() -> TestOptions {
        TestOptions { filter: String::new(), seed: 0, max_rounds: 5_000_000 }
    }
}

/// The tests of one file, loaded and ready to run.
pub struct TestSuite {
    file: String,
    warnings: Vec<Diagnostic>,
    tests: Vec<Test>,
    simulation: Simulation,
    tester: AgentId,
    /// The folder of the code under test.
    submission: Option<String>,
    max_rounds: u64,
}

/// The files that are named, and the `.asl` files in and below the folders, each once.
pub(crate) fn source_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> IndexSet<String> {
    let within = |name: String| {
        if source::is_folder(&name) { source::sources_under(&name) } else { vec![name] }
    };
    let names = paths.into_iter().map(|given| path::normal(&given.as_ref().to_string_lossy()));
    names.flat_map(within).collect()
}

/// The base folder for the paths in a file's tests: the project folder in a Gradle layout, as under
/// Gradle, and otherwise the working directory.
fn project_folder(file: &str) -> String {
    gradle_folder(&path::absolute(file)).map(|root| path::relative("", root)).unwrap_or_default()
}

fn gradle_folder(absolute: &str) -> Option<&str> {
    TEST_FOLDERS
        .iter()
        .filter_map(|folder| absolute.rfind(folder))
        .max()
        .map(|end| &absolute[..=end])
}

fn is_test(label: &Term) -> bool {
    label.annotations().find(Symbol::new("test"), 0).is_some()
}

/// Adds the folders in which tests look for the files that they include.
fn search_for_tests(files: &mut Files) {
    // The bundled library comes first: Jason's own, which these folders may hold, needs Java.
    let here = path::absolute("");
    let search_path =
        [&here, source::STDLIB].into_iter().chain(USUAL_FOLDERS).chain(HELPER_FOLDERS);
    search_path.for_each(|folder| files.search_in(folder));
}

/// Finds the tests. A test with the same goal as an earlier one gets its own goal and plan, since
/// it would otherwise never be selected.
fn take_tests(program: &mut Program) -> Result<Vec<Test>, Diagnostic> {
    let mut tests: Vec<Test> = Vec::new();
    let mut own_plans = Vec::new();
    let mut goals = std::collections::BTreeMap::new();
    for plan in program.plans.iter().filter_map(Term::as_plan) {
        let Some(label) = plan.label.as_ref().filter(|label| is_test(label)) else { continue };
        let goal = match plan.trigger.as_trigger() {
            Some((TriggerKind::Goal, goal)) if goal.is_literal() => goal,
            _ => {
                let error = Diagnostic::error("a test must be a plan for a goal with a name");
                return Err(error.at(plan.place).help("write its trigger as `+!test_something`"));
            }
        };
        let mut test = Test {
            name: goal.without_annotations().brief(),
            goal: goal.renumbered(),
            place: plan.place,
        };
        let namesakes = goals.entry(test.goal.without_annotations()).or_insert(0_usize);
        let earlier = std::mem::replace(namesakes, *namesakes + 1);
        if earlier > 0 {
            let number = Term::compound("test", [(earlier + 1).into()]);
            test.name = format!("{} ({})", test.name, earlier + 1);
            test.goal = test.goal.annotated(number.clone());
            let label =
                Some(Term::Atom(sym::UNNAMED).with_annotations(label.annotations().clone()));
            let trigger = Term::trigger(TriggerKind::Goal, goal.annotated(number), plan.place);
            own_plans.push(Term::plan(PlanParts { label, trigger, ..plan }));
        }
        tests.push(test);
    }
    program.plans.splice(..0, own_plans);
    Ok(tests)
}

impl TestSuite {
    /// Loads these files, and the `.asl` files in and below these folders. Gives a suite for each
    /// file that has tests, or the errors of all the files that do not load.
    pub fn find(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &TestOptions,
    ) -> Result<Vec<TestSuite>, Vec<Diagnostic>> {
        let (mut suites, mut errors) = (Vec::new(), Vec::new());
        for file in source_files(paths) {
            match TestSuite::load_in(&file, &Setting::default(), options) {
                Ok(suite) => suites.extend(suite),
                Err(mut found) => {
                    // A broken file that many others include is reported once.
                    found.retain(|error| !errors.contains(error));
                    errors.extend(found);
                }
            }
        }
        if errors.is_empty() { Ok(suites) } else { Err(errors) }
    }

    /// The names of the tests, in the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(|test| test.name.as_str())
    }

    /// The warnings from loading the file.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The tests that are written in a file, even if what it includes does not load.
    pub(crate) fn names_in(file: &str, options: &TestOptions) -> Vec<String> {
        let program = Files::default().open(file).ok().and_then(|it| program::load_alone(&it).ok());
        let tests = program.and_then(|mut it| take_tests(&mut it).ok()).unwrap_or_default();
        tests.into_iter().map(|test| test.name).filter(|it| it.contains(&options.filter)).collect()
    }

    /// `None` if the file has no test that passes the filter. If the setting has the sandbox, this
    /// process enters it.
    pub(crate) fn load_in(
        file: &str,
        setting: &Setting,
        options: &TestOptions,
    ) -> Result<Option<TestSuite>, Vec<Diagnostic>> {
        let &TestOptions { ref filter, seed, max_rounds } = options;
        if is_project_file(file) {
            let error = Diagnostic::error(format!("`{file}` is a project, not a file of tests"));
            return Err(vec![
                error.help("name the .asl files that have the tests, or their folder, and a project with `--project`"),
            ]);
        }
        let helpers = setting.confine(file);
        let mut setup = setting.project_with(file).map_err(|error| vec![error])?.resolve()?;
        search_for_tests(Arc::make_mut(&mut setup.files));
        // If the project has an agent for this file already, that one runs the tests.
        let name_of =
            |source: &Option<String>| Some(setup.files.find(source.as_ref()?, None).ok()?.name);
        let own = setup.agents.last().and_then(|group| name_of(&group.source));
        let same = setup.agents.iter().position(|it| it.count > 0 && name_of(&it.source) == own);
        let last = setup.agents.len() - 1;
        let index = same.filter(|_| setting.submission.is_none()).unwrap_or(last);
        setup.agents.truncate(last + usize::from(index == last));
        let earlier = setup.agents[..index].iter().map(|group| group.count);
        let tester = AgentId::new(earlier.fold(0, usize::saturating_add));

        let mut programs = load_programs(&setup)?;
        let program = setup.agents[index].source.as_ref().and_then(|it| programs.get_mut(it));
        let Some(program) = program.map(Arc::make_mut) else { return Ok(None) };
        let seal = protection::seal_for(program, &setup.files, &helpers).map_err(|it| vec![it])?;
        let mut tests = take_tests(program).map_err(|error| vec![setup.files.quote(error)])?;
        tests.retain(|test| test.name.contains(filter));
        if tests.is_empty() {
            return Ok(None);
        }
        let warnings = program.warnings.clone();
        let mut simulation =
            Simulation::start(setup, programs, seed).map_err(|error| vec![error])?;
        seal.into_iter().for_each(|seal| protection::protect(&mut simulation, tester, seal));
        if let Some(token) = &setting.schedule {
            simulation
                .set_schedule(token.parse().map_err(|it: String| vec![Diagnostic::error(it)])?);
        }
        let (file, submission) = (file.to_owned(), setting.submission.clone());
        Ok(Some(TestSuite { file, warnings, tests, simulation, tester, submission, max_rounds }))
    }
}
