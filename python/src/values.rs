//! Terms as Python values, and back.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use tertulia::{Symbol, Term as Native};

use crate::errors::error;

/// Conversions recurse, so they stop at this many lists within each other.
const DEEPEST: usize = 100;
/// From here on, not every whole number is exact.
const EXACT: f64 = (1u64 << 53) as f64;

type Value<'py> = Bound<'py, PyAny>;

pub fn atom(py: Python<'_>, name: Symbol) -> PyResult<Value<'_>> {
    static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    MAKE.import(py, "tertulia._atom", "unchecked")?.call1((name.as_str(),))
}

pub fn atoms<'py>(py: Python<'py>, names: &[Symbol]) -> PyResult<Vec<Value<'py>>> {
    names.iter().map(|name| atom(py, *name)).collect()
}

fn is_atom(value: &Value) -> PyResult<bool> {
    static ATOM: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    value.is_instance(ATOM.import(value.py(), "tertulia._atom", "Atom")?)
}

pub fn number(py: Python<'_>, value: f64) -> Value<'_> {
    match value.fract() == 0.0 && value.abs() < EXACT {
        true => PyInt::new(py, value as i64).into_any(),
        false => PyFloat::new(py, value).into_any(),
    }
}

pub fn to_python<'py>(py: Python<'py>, term: &Native) -> PyResult<Value<'py>> {
    to_python_within(py, term, DEEPEST)
}

pub fn all_to_python<'py>(py: Python<'py>, terms: &[Native]) -> PyResult<Vec<Value<'py>>> {
    terms.iter().map(|term| to_python(py, term)).collect()
}

fn to_python_within<'py>(py: Python<'py>, term: &Native, depth: usize) -> PyResult<Value<'py>> {
    let has_no_tail = || term.is_ground() || Native::list(term.items().cloned()) == *term;
    Ok(match (term, term.as_str()) {
        (_, Some(text)) => PyString::new(py, text).into_any(),
        (Native::Number(value), _) => number(py, *value),
        (Native::Atom(name), _) => match name.as_str() {
            truth @ ("true" | "false") => PyBool::new(py, truth == "true").to_owned().into_any(),
            _ => atom(py, *name)?,
        },
        _ if term.is_variable() => py.None().into_bound(py),
        _ if term.is_list() && depth > 0 && has_no_tail() => {
            let items = term.items().map(|item| to_python_within(py, item, depth - 1));
            PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any()
        }
        _ => Bound::new(py, Term(term.clone()))?.into_any(),
    })
}

pub fn from_python(value: &Value) -> PyResult<Native> {
    with_variables_by_name(from_python_within(value, DEEPEST)?)
}

/// Parts that were made separately number their variables alike. Parsing tells them apart.
fn with_variables_by_name(term: Native) -> PyResult<Native> {
    match term.is_ground() {
        true => Ok(term),
        false => Native::from_protocol_text(&term.to_protocol_text()).map_err(error),
    }
}

fn from_python_within(value: &Value, depth: usize) -> PyResult<Native> {
    let inner = |item: &Value| match depth {
        0 => Err(PyValueError::new_err(format!("lists are nested more than {DEEPEST} deep"))),
        _ => from_python_within(item, depth - 1),
    };
    if let Ok(term) = value.cast::<Term>() {
        Ok(term.get().0.clone())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Ok(truth.is_true().into())
    } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
        value.extract().map(Native::Number)
    } else if let Ok(text) = value.cast::<PyString>() {
        let text = text.to_str()?;
        Ok(if is_atom(value)? { Native::atom(text) } else { Native::string(text) })
    } else if value.is_none() {
        "_".parse().map_err(error)
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        let items = value.try_iter()?.map(|item| inner(&item?));
        Ok(Native::list(items.collect::<PyResult<Vec<_>>>()?))
    } else if let Some(to_list) = value.getattr_opt(intern!(value.py(), "tolist"))? {
        // NumPy's numbers and arrays.
        inner(&to_list.call0()?)
    } else {
        let kind = value.get_type().name()?;
        Err(PyTypeError::new_err(format!(
            "AgentSpeak has no {kind}: give a number, a bool, a str, an Atom, a Term or a list"
        )))
    }
}

/// A belief, goal, percept or message. None of them is a string, so text stands for its term.
pub fn literal(value: &Value) -> PyResult<Native> {
    match value.cast::<PyString>() {
        Ok(text) if !is_atom(value)? => text.to_str()?.parse().map_err(error),
        _ => from_python(value),
    }
}

fn is_name(text: &str) -> bool {
    let is_plain = text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_plain || text.parse().is_ok_and(|it: Native| it.as_atom().is_some() && it.text() == text)
}

/// An AgentSpeak term that has no counterpart in Python, such as ``at(3, 4)``.
///
/// ``Term("at", 3, 4)`` builds one from a name and Python values. Terms are immutable, and
/// ``case Term("at", [x, y])`` matches one.
#[pyclass(module = "tertulia", frozen, eq, ord, hash)]
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub Native);

#[pymethods]
impl Term {
    #[classattr]
    fn __match_args__() -> (&'static str, &'static str) {
        ("name", "args")
    }

    #[new]
    #[pyo3(signature = (name, /, *args))]
    fn new(name: &str, args: &Bound<PyTuple>) -> PyResult<Term> {
        if !is_name(name) {
            return Err(PyValueError::new_err(format!(
                "{name:?} is not a name, which starts with a lower-case letter; Term.parse reads \
                 a whole term, and a str can hold any text"
            )));
        }
        let args = args.iter().map(|arg| from_python_within(&arg, DEEPEST));
        let term = Native::compound(name, args.collect::<PyResult<Vec<_>>>()?);
        with_variables_by_name(term).map(Term)
    }

    /// Reads a term that is written in AgentSpeak.
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Term> {
        text.parse().map(Term).map_err(error)
    }

    /// The name before the arguments. It is empty if the term has none.
    #[getter]
    fn name(&self) -> &'static str {
        self.0.functor().map_or("", Symbol::as_str)
    }

    /// The arguments, as Python values.
    #[getter]
    fn args<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, all_to_python(py, self.0.args())?)
    }

    /// Whether the term has a strong negation, ``~``.
    #[getter]
    fn negated(&self) -> bool {
        self.0.is_negated()
    }

    /// The first annotation with this name and number of arguments, or None.
    #[pyo3(signature = (name, arity = 1))]
    fn annotation(&self, name: &str, arity: usize) -> Option<Term> {
        self.0.annotation(name, arity).map(Term)
    }

    /// The same term with one more annotation, which is a Term or its text.
    fn annotated(&self, annotation: &Value) -> PyResult<Term> {
        with_variables_by_name(self.0.annotated(literal(annotation)?)).map(Term)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Term.parse({})", PyString::new(py, &format!("{:#}", self.0)).repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Value<'py>, (String,))> {
        Ok((py.import("tertulia._native")?.getattr("read")?, (write(self)?,)))
    }
}

/// Any value as a term. With `parse`, a `str` stands for the term that it spells.
#[pyfunction]
pub fn term_of(value: &Value, parse: bool) -> PyResult<Term> {
    if parse { literal(value) } else { from_python(value) }.map(Term)
}

#[pyfunction]
pub fn value_of<'py>(py: Python<'py>, term: &Term) -> PyResult<Value<'py>> {
    to_python(py, &term.0)
}

/// Reads a term of the process protocol.
#[pyfunction]
pub fn read(text: &str) -> PyResult<Term> {
    Native::from_protocol_text(text).map(Term).map_err(error)
}

/// Writes a term for the process protocol.
#[pyfunction]
pub fn write(term: &Term) -> PyResult<String> {
    let text = term.0.to_protocol_text();
    if term.0.is_ground() && !Native::from_protocol_text(&text).is_ok_and(|read| read == term.0) {
        return Err(PyValueError::new_err(format!("`{text}` would be read back as another term")));
    }
    Ok(text)
}
