//! The commands that set breakpoints and watches.

use super::{Done, Repl, refuse, shown};

impl Repl<'_> {
    pub(super) fn set_breakpoint(&mut self, words: &str, is_watch: bool) -> Done {
        if words.is_empty() {
            let all = self
                .debugger
                .breakpoints
                .by_number
                .iter()
                .map(|(number, it)| format!("{number}: {it}"));
            let lines: Vec<_> = all.collect();
            self.answer(if lines.is_empty() { vec!["no breakpoints".to_owned()] } else { lines });
            return Ok(());
        }
        let watcher = is_watch.then_some(self.agent);
        let number = self.debugger.add_trap(words, watcher, &mut shown(&mut self.console))?;
        let text = self.debugger.breakpoints.by_number[&number].to_string();
        self.remark(format!("breakpoint {number} is set: {text}"));
        Ok(())
    }

    pub(super) fn delete(&mut self, words: &str) -> Done {
        if words.is_empty() {
            self.debugger.breakpoints.by_number.clear();
        } else if !words.parse().is_ok_and(|number| self.debugger.remove_breakpoint(number)) {
            return refuse(format!("there is no breakpoint `{words}`"), "`:break` lists them");
        }
        Ok(())
    }
}
