//! Finding the user's JDK and Jason jar.

use std::path::{Path, PathBuf};

use super::scan::{self, Token};
use crate::diagnostic::Diagnostic;
use crate::platform::{files, settings};

/// Jason's group and artifact, in its present and its earlier repository.
const JASON: [(&str, &str); 2] =
    [("io.github.jason-lang", "jason-interpreter"), ("org.jason", "jason")];

/// The library that Jason's terms refer to.
const JSON: [(&str, &str); 2] = [("org.glassfish", "javax.json"), ("javax.json", "javax.json-api")];

/// Where Jason's downloads and builds keep the jar.
const IN_JASON_HOME: [&str; 5] = ["", "libs", "lib", "build/libs", "jason-interpreter/build/libs"];

const NAME_THE_JAR: &str = "name the jar of Jason 3.3 with `--jason-jar FILE` or `JASON_JAR`, or \
    run the project once with Gradle, which fetches it";

#[derive(Clone)]
pub(super) struct Toolchain {
    pub java: String,
    pub javac: String,
    /// A class path with Jason's classes, never empty.
    pub jason: Vec<String>,
}

fn text(path: &Path) -> String {
    files::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

fn program(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

impl Toolchain {
    pub(super) fn find(jason_jar: Option<&str>) -> Result<Toolchain, Diagnostic> {
        let tools = jdk()?;
        let [java, javac] = ["java", "javac"].map(|name| text(&program(&tools, name)));
        Ok(Toolchain { java, javac, jason: jason(jason_jar)?.iter().map(|it| text(it)).collect() })
    }
}

/// The folder of the JDK's programs.
fn jdk() -> Result<PathBuf, Diagnostic> {
    let is_jdk =
        |tools: &Path| ["java", "javac"].iter().all(|it| files::is_file(program(tools, it)));
    let help = "install a JDK, version 21 or later, and set `JAVA_HOME` to its folder";
    if let Some(home) = settings::variable("JAVA_HOME") {
        let tools = Path::new(&home).join("bin");
        let error = format!("there is no JDK in `{home}`, which `JAVA_HOME` names");
        return is_jdk(&tools).then_some(tools).ok_or(Diagnostic::error(error).help(help));
    }
    let search_path = settings::variable("PATH").unwrap_or_default();
    // The `java` that is first on the path may be of another version.
    let home = |folder: PathBuf| {
        let real = files::canonical(program(&folder, "javac")).ok()?;
        [real.parent()?.to_owned(), folder].into_iter().find(|tools| is_jdk(tools))
    };
    std::env::split_paths(&search_path).find_map(home).ok_or_else(|| {
        Diagnostic::error(
            "cannot find a JDK: `JAVA_HOME` is not set, and `javac` is not on the path",
        )
        .help(help)
    })
}

fn jason(given: Option<&str>) -> Result<Vec<PathBuf>, Diagnostic> {
    let given = given.map(|path| ("--jason-jar", path.to_owned()));
    if let Some((origin, class_path)) =
        given.or_else(|| Some(("JASON_JAR", settings::variable("JASON_JAR")?)))
    {
        let mut all = Vec::new();
        for entry in std::env::split_paths(&class_path).filter(|it| !it.as_os_str().is_empty()) {
            match entry.parent().filter(|_| entry.ends_with("*")) {
                Some(folder) => all.extend(jars_in(&Path::new(".").join(folder))),
                None if files::exists(&entry) => all.push(entry),
                None => {
                    let error =
                        format!("cannot find `{}`, which `{origin}` names", entry.display());
                    return Err(Diagnostic::error(error).help(NAME_THE_JAR));
                }
            }
        }
        if all.is_empty() {
            return Err(Diagnostic::error(format!("`{origin}` names no jar")).help(NAME_THE_JAR));
        }
        all.extend(JSON.iter().filter_map(|name| cached(*name, None)));
        return Ok(all);
    }
    let home = settings::variable("JASON_HOME").map(PathBuf::from);
    let folders = home.iter().flat_map(|home| IN_JASON_HOME.map(|folder| home.join(folder)));
    let at_home: Vec<PathBuf> = folders.flat_map(|folder| jars_in(&folder)).collect();
    let jar =
        at_home.iter().filter(|jar| is_jason(&jar.to_string_lossy())).max_by_key(|it| version(it));
    let jar = jar.cloned().or_else(|| JASON.iter().find_map(|name| cached(*name, None)));
    let jar = jar.ok_or_else(|| {
        Diagnostic::error("cannot find Jason's jar")
            .note("it is not under `JASON_HOME`, nor in the caches of Gradle or Maven")
            .help(NAME_THE_JAR)
    })?;
    let beside = at_home.iter().filter(|jar| jar.to_string_lossy().contains("json")).cloned();
    let json = beside.chain(JSON.iter().filter_map(|name| cached(*name, None)));
    Ok([jar].into_iter().chain(json).collect())
}

/// Whether a file is called as Jason's jars are, such as `jason-interpreter-3.3.2.jar`.
pub(super) fn is_jason(jar: &str) -> bool {
    let name = crate::source::path::file_name(jar).strip_prefix("jason").unwrap_or("other");
    let version = name.trim_start_matches("-interpreter").trim_start_matches('-');
    version == ".jar" || version.starts_with(|first: char| first.is_ascii_digit())
}

/// The numbers in a file's name, by which newer ones sort later.
fn version(file: &Path) -> Vec<u32> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.split(|it: char| !it.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let has_classes = |file: &PathBuf| {
        let name = file.to_string_lossy();
        name.ends_with(".jar") && !name.ends_with("-sources.jar") && !name.ends_with("-javadoc.jar")
    };
    let mut jars: Vec<PathBuf> = files::entries(folder).filter(has_classes).collect();
    jars.sort();
    jars
}

/// A jar that Gradle or Maven has fetched: that of the version wanted, or else the newest.
fn cached((group, artifact): (&str, &str), wanted: Option<&str>) -> Option<PathBuf> {
    let home = settings::home().unwrap_or_default();
    let gradle = settings::variable("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
    let gradle = gradle.join("caches/modules-2/files-2.1").join(group).join(artifact);
    let maven = home.join(".m2/repository").join(group.replace('.', "/")).join(artifact);
    let folders = files::entries(&gradle).flat_map(|version| files::entries(&version));
    let jars = folders.chain(files::entries(&maven)).flat_map(|folder| jars_in(&folder));
    let exact = wanted.map(|version| format!("{artifact}-{version}.jar"));
    jars.max_by_key(|jar| {
        (exact.as_ref().is_some_and(|it| jar.ends_with(it)), version(jar), jar.clone())
    })
}

/// The dependencies in a Gradle build file that are on this machine already.
pub(super) fn fetched_jars(build: &str) -> Vec<String> {
    let build = build.replace('\'', "\"");
    let jar = |token| {
        let Token::Text(coordinates) = token else { return None };
        let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(text(&cached((group, artifact), Some(version))?))
    };
    scan::tokens(&build).filter_map(jar).collect()
}
