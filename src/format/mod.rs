//! The formatter. It changes only white space, and keeps most of the author's line breaks.

mod layout;
mod printer;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::diagnostic::Diagnostic;
use crate::program;
use crate::source::SourceFile;
use crate::syntax::tree::{self, Kind, Node};
use printer::Printer;

/// A pass can undo an alignment or open a block, which the next one then takes into account.
const MOST_PASSES: usize = 16;

/// The text in the standard style, or else the file's syntax errors.
pub(crate) fn format(file: &SourceFile) -> Result<String, Vec<Diagnostic>> {
    program::load_alone(file)?;
    let (mut text, mut original) = (file.text.to_string(), None);
    for _ in 0..MOST_PASSES {
        let (printed, shape) = pass(&text);
        if *original.get_or_insert(shape) != shape {
            break;
        } else if printed == text {
            return Ok(text);
        }
        text = printed;
    }
    let message = format!("`{}` cannot be formatted without changing its meaning", file.name);
    Err(vec![Diagnostic::error(message).note("this is a bug in Tertulia; the file is unchanged")])
}

/// The text laid out once, and a hash of all that formatting must keep.
fn pass(text: &str) -> (String, u64) {
    let (mut printer, mut shape) = (Printer::new(text), DefaultHasher::new());
    let mut shares_line = false;
    for tree in tree::trees(text) {
        hash_shape(tree.root(), &mut shape);
        layout::top_level(&mut printer, tree.root(), &mut shares_line);
    }
    (printer.finish(), shape.finish())
}

fn hash_shape(root: Node, shape: &mut DefaultHasher) {
    for node in root.descendants().filter(|node| node.kind() != Kind::Space) {
        let text = node.is_leaf().then(|| node.text().trim_end());
        (node.kind(), text, node.parts().count()).hash(shape);
    }
}
