//! Deciding whether a Jason project's Java is hosted.

use super::jason::USE_A_WORLD;
use super::{AgentGroup, Project};
use crate::diagnostic::Diagnostic;
use crate::java::JavaProject;
use crate::term::{Form, Symbol};

impl Project {
    /// Chooses the jar, or the class path, on which the project's Java runs.
    #[cfg(feature = "cli")]
    pub(crate) fn set_jason_jar(&mut self, class_path: Option<String>) {
        self.java.jason_jar = class_path;
    }

    /// The Java to host. Without a JDK or Jason's jar, actions and functions are left out, but an
    /// environment is kept, and prevents a run from starting.
    pub(super) fn find_java(
        &self,
        agents: &[AgentGroup],
        remarks: &mut Vec<Diagnostic>,
    ) -> Option<JavaProject> {
        let file = self.inputs.first().filter(|_| self.is_from_jason() && self.world.is_none())?;
        let registry = self.extensions.registry();
        let is_built_in = |name: &str| {
            Symbol::existing(name).is_some_and(|name| {
                let is_function = |arity| matches!(name.form(arity), Form::Function(_));
                registry.get(name).is_some() || is_function(0) || is_function(1)
            })
        };
        let sources = agents.iter().filter_map(|group| group.source.as_deref());
        let found =
            JavaProject::find((&self.name, file), &self.java, &self.files, sources, &is_built_in);
        let help = format!("to do without Java, {USE_A_WORLD}");
        let java = found.map_err(|error| remarks.push(error.help(help))).ok()??;
        if let Some(obstacle) = java.obstacle().filter(|_| !java.has_environment()) {
            remarks.push(obstacle.into_warning());
            return None;
        }
        self.files.set_java_functions(java.functions());
        Some(java)
    }
}
