//! Internal actions and utility functions that are written in Python.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyTuple};
use scoped_tls_hkt::scoped_thread_local;
use tertulia::environment::QueryError;
use tertulia::{Invocation, Random, Symbol, Term, madem};

use crate::errors::{Failure, Raised};
use crate::values::{self, all_to_python, atom, from_python, literal, to_python};

/// Calls user code that may refuse by raising `Failure`.
pub fn refusable<T>(
    raised: &Raised,
    name: Symbol,
    callback: impl FnOnce(Python) -> PyResult<T>,
) -> Result<T, QueryError> {
    raised.call(name, |py| match callback(py) {
        Err(failure) if failure.is_instance_of::<Failure>(py) => {
            Ok(Err(failure.value(py).to_string().into()))
        }
        outcome => outcome.map(Ok),
    })?
}

/// One call of an internal action. A function gets it through a keyword-only parameter ``call``.
#[pyclass(module = "tertulia", frozen)]
pub struct Call {
    agent: Symbol,
    /// The time on the run's clock, in seconds.
    #[pyo3(get)]
    now: f64,
    random: Mutex<Random>,
}

#[pymethods]
impl Call {
    /// The name of the calling agent.
    #[getter]
    fn agent<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        atom(py, self.agent)
    }

    /// The next number of the agent's own random stream, from 0 up to 1.
    fn random(&self) -> f64 {
        self.random.lock().unwrap_or_else(PoisonError::into_inner).unit()
    }
}

#[derive(FromPyObject)]
pub struct Action {
    pub name: String,
    pub arity: usize,
    function: Py<PyAny>,
    /// Whether the function gives the last argument, and does not get it.
    returns: bool,
    takes_call: bool,
}

impl Action {
    pub fn invoke(&self, py: Python, invocation: &mut Invocation) -> PyResult<bool> {
        let given = &invocation.args()[..self.arity - usize::from(self.returns)];
        let (function, args) =
            (self.function.bind(py), PyTuple::new(py, all_to_python(py, given)?)?);
        if !self.takes_call {
            return self.answer(&function.call1(args)?, invocation);
        }
        let (agent, now) = (invocation.agent(), invocation.now().as_secs_f64());
        let call = Bound::new(py, Call { agent, now, random: invocation.random().clone().into() })?;
        let keywords = PyDict::new(py);
        keywords.set_item("call", &call)?;
        let holds =
            function.call(args, Some(&keywords)).and_then(|it| self.answer(&it, invocation));
        *invocation.random() =
            call.get().random.lock().unwrap_or_else(PoisonError::into_inner).clone();
        holds
    }

    fn answer(&self, result: &Bound<PyAny>, invocation: &mut Invocation) -> PyResult<bool> {
        if !self.returns {
            return Ok(result.is_none() || result.is_truthy()?);
        }
        let values = match result.is_instance_of::<PyIterator>() {
            true => {
                result.try_iter()?.map(|value| from_python(&value?)).collect::<PyResult<_>>()?
            }
            false if result.is_none() => Vec::new(),
            false => vec![from_python(result)?],
        };
        let holds = !values.is_empty();
        values.into_iter().for_each(|value| invocation.give(self.arity - 1, value));
        Ok(holds)
    }
}

// Python objects can outlive any borrow, so a bidder's beliefs are reached through this.
scoped_thread_local!(static mut BELIEFS: for<'a> &'a mut (dyn FnMut(Symbol, &Term) -> Asked + 'a));

/// `None` if another agent is bidding.
type Asked = Option<Option<Term>>;

/// The agent for which a utility function is called.
#[pyclass(module = "tertulia", frozen)]
pub struct Bidder {
    name: Symbol,
    auctioneer: Symbol,
}

#[pymethods]
impl Bidder {
    /// The bidder's name.
    #[getter]
    fn name<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        atom(py, self.name)
    }

    /// Who holds the auction.
    #[getter]
    fn auctioneer<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        atom(py, self.auctioneer)
    }

    /// Asks the bidder's beliefs and rules. Gives the query with its first answer filled in, or None.
    fn ask(&self, query: &Bound<PyAny>) -> PyResult<Option<values::Term>> {
        let query = literal(query)?;
        let answer = BELIEFS.is_set().then(|| BELIEFS.with(|ask| ask(self.name, &query))).flatten();
        let late = || PyRuntimeError::new_err("a bidder can be asked only while it is bidding");
        Ok(answer.ok_or_else(late)?.map(values::Term))
    }
}

#[derive(FromPyObject)]
pub struct Functions {
    pub view: String,
    single: Py<PyAny>,
    pair: Option<Py<PyAny>>,
}

pub struct Utility {
    pub functions: Functions,
    /// What errors call it.
    pub name: Symbol,
    pub raised: Raised,
}

impl Utility {
    fn value(&self, function: &Py<PyAny>, bidder: &mut madem::Bidder, of: &[&Term]) -> Option<f64> {
        let (name, auctioneer) = (bidder.name(), bidder.auctioneer());
        let value = self.raised.call(self.name, |py| {
            let mut args = vec![Bound::new(py, Bidder { name, auctioneer })?.into_any()];
            for assignment in of {
                args.push(to_python(py, assignment)?);
            }
            let args = PyTuple::new(py, args)?;
            let ask = &mut |asked, query: &Term| (asked == name).then(|| bidder.ask(query));
            BELIEFS.set(ask, || function.bind(py).call1(args))?.extract()
        });
        value.unwrap_or_else(|error| {
            bidder.fail(error.message());
            None
        })
    }
}

impl madem::Utility for Utility {
    fn single(&self, bidder: &mut madem::Bidder, assignment: &Term) -> f64 {
        self.value(&self.functions.single, bidder, &[assignment]).unwrap_or(0.0)
    }

    fn pair(&self, bidder: &mut madem::Bidder, first: &Term, second: &Term) -> Option<f64> {
        self.value(self.functions.pair.as_ref()?, bidder, &[first, second])
    }

    fn has_pairs(&self) -> bool {
        self.functions.pair.is_some()
    }
}
