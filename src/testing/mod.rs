//! Finding and running the plans labelled `@[test]`.
//!
//! As in Jason, a file is one agent, and its tests are intentions that start together.

mod run;
mod start;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::diagnostic::{Diagnostic, Place};
use crate::program::Program;
use crate::project::{Project, USUAL_FOLDERS, is_project_file};
use crate::runtime::{Simulation, load_programs};
use crate::source;
use crate::source::{Files, path};
use crate::term::{PlanParts, Symbol, Term, TriggerKind, sym};

pub use run::{TestReport, TestVerdict};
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
    pub(crate) file: String,
    warnings: Vec<Diagnostic>,
    tests: Vec<Test>,
    simulation: Simulation,
    max_rounds: u64,
}

/// The files that are named, and the `.asl` files in and below the folders, each once.
fn source_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> IndexSet<String> {
    let within = |name: String| {
        if source::is_folder(&name) { source::sources_under(&name) } else { vec![name] }
    };
    let names = paths.into_iter().map(|given| path::normal(&given.as_ref().to_string_lossy()));
    names.flat_map(within).collect()
}

/// The base folder for the paths in a file's tests: the project folder in a Gradle layout, as under
/// Gradle, and otherwise the working directory.
fn project_folder(file: &str) -> String {
    let whole = path::absolute(file);
    let end = TEST_FOLDERS.iter().filter_map(|folder| whole.rfind(folder)).max();
    end.map(|end| path::relative("", &whole[..=end])).unwrap_or_default()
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
    let is_test = |label: &Term| label.annotations().find(Symbol::new("test"), 0).is_some();
    let mut tests: Vec<Test> = Vec::new();
    let mut own_plans = Vec::new();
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
        let earlier = tests
            .iter()
            .filter(|other| other.goal.without_annotations() == test.goal.without_annotations())
            .count();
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
        TestSuite::find_and_map(paths, options, |suite| suite)
    }

    /// The same, but keeps only what `keep` makes of each suite.
    pub(crate) fn find_and_map<T>(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &TestOptions,
        mut keep: impl FnMut(TestSuite) -> T,
    ) -> Result<Vec<T>, Vec<Diagnostic>> {
        let (mut suites, mut errors) = (Vec::new(), Vec::new());
        for file in source_files(paths) {
            match TestSuite::load(&file, options) {
                Ok(suite) => suites.extend(suite.map(&mut keep)),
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

    /// `None` if the file has no test that passes the filter.
    fn load(file: &str, options: &TestOptions) -> Result<Option<TestSuite>, Vec<Diagnostic>> {
        let &TestOptions { ref filter, seed, max_rounds } = options;
        if is_project_file(file) {
            let error = Diagnostic::error(format!("`{file}` is a project, not a file of tests"));
            return Err(vec![
                error.help("name the .asl files that have the tests, or their folder"),
            ]);
        }
        let project = Project::of_file(file, &project_folder(file));
        let mut setup = project.map_err(|error| vec![error])?.resolve()?;
        search_for_tests(Arc::make_mut(&mut setup.files));
        let mut programs = load_programs(&setup)?;
        let Some(program) = programs.values_mut().next().map(Arc::make_mut) else {
            return Ok(None);
        };
        let mut tests = take_tests(program).map_err(|error| vec![setup.files.quote(error)])?;
        tests.retain(|test| test.name.contains(filter));
        if tests.is_empty() {
            return Ok(None);
        }
        let warnings = program.warnings.clone();
        let simulation = Simulation::start(setup, programs, seed).map_err(|error| vec![error])?;
        Ok(Some(TestSuite { file: file.to_owned(), warnings, tests, simulation, max_rounds }))
    }
}
