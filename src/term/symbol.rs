//! Interned names. Equal names are one pointer; order and hash come from the text alone.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashSet;

use super::form::{Arithmetic, Form, Function, Relation, StepKind, TriggerKind};

/// An interned name: an atom, a functor, an agent or a file.
///
/// Symbols are never freed, so memory grows with the number of distinct names.
#[derive(Clone, Copy)]
pub struct Symbol(&'static Entry);

struct Entry {
    /// The text, and then zeros up to at least [`OPENING`] bytes.
    padded: &'static str,
    length: u32,
    hash: u64,
    form: Form,
}

/// So many bytes of two names are compared at once.
const OPENING: usize = 16;

/// FNV-1a, finished with a multiply so that the high bits are usable too.
pub(crate) const fn hash_text(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut at = 0;
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

macro_rules! known_symbols {
    ($($name:ident = $text:literal $(=> $form:expr)?),* $(,)?) => {
        /// Names that the interpreter itself uses, available without a look-up.
        pub(crate) mod sym {
            use super::*;
            $(pub(crate) const $name: Symbol = {
                static ENTRY: Entry = Entry {
                    padded: concat!($text, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"),
                    length: $text.len() as u32,
                    hash: hash_text($text),
                    form: known_symbols!(@form $($form)?),
                };
                Symbol(&ENTRY)
            };)*
            pub(super) const ALL: &[Symbol] = &[$($name),*];
        }
    };
    (@form) => { Form::Literal };
    (@form $form:expr) => { $form };
}

known_symbols! {
    DEFAULT = "default", SOURCE = "source", SELF = "self", PERCEPT = "percept",
    TRUE = "true", FALSE = "false", ANONYMOUS = "_", ATOMIC = "atomic",
    ERROR = "error", ERROR_MSG = "error_msg", CODE = "code", CODE_SRC = "code_src",
    CODE_LINE = "code_line", STATE = "state", TIMEOUT = "timeout",
    HARD_DEADLINE = "hard_deadline", SELECT_OPTION = "select__option",
    KQML_RECEIVED = "kqml_received", JAG_SLEEPING = "jag_sleeping", JAG_AWAKING = "jag_awaking",
    JAG_SHUTTING_DOWN = "jag_shutting_down", FORK_ALL = "and", FORK_ANY = "or",
    THIS_NAMESPACE = "this_ns", UNNAMED = "", MESSAGE_ID = "mid",

    TELL = "tell", UNTELL = "untell", ACHIEVE = "achieve", UNACHIEVE = "unachieve",
    SIGNAL = "signal", ASK_ONE = "askOne", ASK_ALL = "askAll", ASK_HOW = "askHow",
    TELL_HOW = "tellHow", UNTELL_HOW = "untellHow",

    UTILITY = "utility", PAIR_UTILITY = "pair_utility", ASSIGN = "assign", AUCTION = "auction",
    REPORT = "report", MADEM_RESULT = "madem_result",

    AND = "&" => Form::And, OR = "|" => Form::Or, NOT = "not" => Form::Not,
    UNIFY = "=" => Form::Relation(Relation::Unify),
    UNIV = "=.." => Form::Relation(Relation::Univ),
    EQUAL = "==" => Form::Relation(Relation::Equal),
    NOT_EQUAL = "\\==" => Form::Relation(Relation::NotEqual),
    LESS = "<" => Form::Relation(Relation::Less),
    LESS_OR_EQUAL = "<=" => Form::Relation(Relation::LessOrEqual),
    GREATER = ">" => Form::Relation(Relation::Greater),
    GREATER_OR_EQUAL = ">=" => Form::Relation(Relation::GreaterOrEqual),

    PLUS = "+" => Form::Arithmetic(Arithmetic::Add),
    MINUS = "-" => Form::Arithmetic(Arithmetic::Subtract),
    TIMES = "*" => Form::Arithmetic(Arithmetic::Multiply),
    DIVIDE = "/" => Form::Arithmetic(Arithmetic::Divide),
    DIV = "div" => Form::Arithmetic(Arithmetic::Quotient),
    MOD = "mod" => Form::Arithmetic(Arithmetic::Remainder),
    POWER = "**" => Form::Arithmetic(Arithmetic::Power),

    LENGTH = ".length" => Form::Function(Function::Length),
    ABS = "math.abs" => Form::Function(Function::Abs),
    ROUND = "math.round" => Form::Function(Function::Round),
    FLOOR = "math.floor" => Form::Function(Function::Floor),
    CEIL = "math.ceil" => Form::Function(Function::Ceil),
    SQRT = "math.sqrt" => Form::Function(Function::Sqrt),
    LOG = "math.log" => Form::Function(Function::Log),
    EXP = "math.exp" => Form::Function(Function::Exp),
    SIN = "math.sin" => Form::Function(Function::Sin),
    COS = "math.cos" => Form::Function(Function::Cos),
    TAN = "math.tan" => Form::Function(Function::Tan),
    ASIN = "math.asin" => Form::Function(Function::Asin),
    ACOS = "math.acos" => Form::Function(Function::Acos),
    ATAN = "math.atan" => Form::Function(Function::Atan),
    PI = "math.pi" => Form::Function(Function::Pi),
    E = "math.e" => Form::Function(Function::E),
    MAXIMUM = "math.max" => Form::Function(Function::Max),
    MINIMUM = "math.min" => Form::Function(Function::Min),
    SUM = "math.sum" => Form::Function(Function::Sum),
    AVERAGE = "math.average" => Form::Function(Function::Mean),
    MEAN = "math.mean" => Form::Function(Function::Mean),
    MEDIAN = "math.median" => Form::Function(Function::Median),
    STD_DEV = "math.std_dev" => Form::Function(Function::StdDev),

    IF = ".if" => Form::Action, FOR = ".foreach" => Form::Action, WHILE = ".loop" => Form::Action,
    FORK = ".fork" => Form::Action, FINDALL = ".findall" => Form::Action,
    SETOF = ".setof" => Form::Action, COUNT = ".count" => Form::Action,
    MIN = ".min" => Form::Action, MAX = ".max" => Form::Action, EVAL = ".eval" => Form::Action,
    WAIT = ".wait" => Form::Action, BELIEF = ".belief" => Form::Action,
    RANDOM = "math.random" => Form::Action, SEND = ".send" => Form::Action,

    STEP_DO = "{do}" => Form::Step(StepKind::Do),
    STEP_ACHIEVE = "{!}" => Form::Step(StepKind::Achieve),
    STEP_SPAWN = "{!!}" => Form::Step(StepKind::Spawn),
    STEP_TEST = "{?}" => Form::Step(StepKind::Test),
    STEP_ADD = "{+}" => Form::Step(StepKind::Add),
    STEP_ADD_LAST = "{+>}" => Form::Step(StepKind::AddLast),
    STEP_ADD_APART = "{++}" => Form::Step(StepKind::AddApart),
    STEP_REMOVE = "{-}" => Form::Step(StepKind::Remove),
    STEP_REMOVE_APART = "{--}" => Form::Step(StepKind::RemoveApart),
    STEP_REPLACE = "{-+}" => Form::Step(StepKind::Replace),
    EMPTY_BODY = "{ }", OBJECT = "{object}",
    ON_GOAL = "{+!}" => Form::Trigger(TriggerKind::Goal),
    ON_GOAL_FAILED = "{-!}" => Form::Trigger(TriggerKind::GoalFailed),
    ON_GOAL_STATE = "{^!}" => Form::Trigger(TriggerKind::GoalState),
    ON_TEST = "{+?}" => Form::Trigger(TriggerKind::Test),
    ON_TEST_FAILED = "{-?}" => Form::Trigger(TriggerKind::TestFailed),
    ON_TEST_STATE = "{^?}" => Form::Trigger(TriggerKind::TestState),
    PLAN = "{<-}" => Form::Plan, RULE = "{:-}" => Form::Rule, OPEN = "{::}" => Form::Open,
    HANDLE = "{handle}" => Form::Handle, SET = "{set}" => Form::Collection,
    MAP = "{map}" => Form::Collection, QUEUE = "{queue}" => Form::Collection,
    PRIORITY_QUEUE = "{priority_queue}" => Form::Collection,
}

/// A symbol that is looked up by its text, so that the table holds one pointer for each name.
#[derive(PartialEq, Eq)]
struct ByText(Symbol);

impl Borrow<str> for ByText {
    fn borrow(&self) -> &str {
        self.0.as_str()
    }
}

impl Hash for ByText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

static TABLE: LazyLock<RwLock<FxHashSet<ByText>>> =
    LazyLock::new(|| RwLock::new(sym::ALL.iter().copied().map(ByText).collect()));

impl Symbol {
    /// The symbol with this text.
    pub fn new(text: &str) -> Symbol {
        if let Some(known) = Symbol::existing(text) {
            return known;
        }
        let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(raced) = table.get(text) {
            return raced.0;
        }
        let dotted = text.contains('.') && !text.starts_with('\'');
        let mut padded = String::with_capacity(text.len().max(OPENING));
        padded.push_str(text);
        padded.extend(std::iter::repeat_n('\0', OPENING.saturating_sub(text.len())));
        let entry = Entry {
            padded: Box::leak(padded.into()),
            length: text.len().try_into().expect("a name is shorter than 4 GB"),
            hash: hash_text(text),
            form: if dotted { Form::Action } else { Form::Literal },
        };
        let symbol = Symbol(Box::leak(Box::new(entry)));
        table.insert(ByText(symbol));
        symbol
    }

    /// Makes room for so many more names at once, which costs less than growing by steps.
    pub(crate) fn reserve(count: usize) {
        TABLE.write().unwrap_or_else(PoisonError::into_inner).reserve(count);
    }

    /// The symbol with this text, if one was ever made.
    pub(crate) fn existing(text: &str) -> Option<Symbol> {
        let table = TABLE.read().unwrap_or_else(PoisonError::into_inner);
        table.get(text).map(|known| known.0)
    }

    /// The text of the symbol.
    pub fn as_str(self) -> &'static str {
        &self.0.padded[..self.0.length as usize]
    }

    /// The first bytes of the text, as a number with the same sort order.
    #[inline(always)]
    fn opening(self) -> Option<u128> {
        self.0.padded.as_bytes().first_chunk::<OPENING>().copied().map(u128::from_be_bytes)
    }

    pub(crate) fn text_hash(self) -> u64 {
        self.0.hash
    }

    /// The form of a term with this functor and `arity` arguments.
    #[inline]
    pub(crate) fn form(self, arity: usize) -> Form {
        match self.0.form {
            Form::Literal => Form::Literal,
            special => special.at_arity(arity),
        }
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Symbol) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

impl Ord for Symbol {
    #[inline]
    fn cmp(&self, other: &Symbol) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        self.opening().cmp(&other.opening()).then_with(|| self.as_str().cmp(other.as_str()))
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Symbol {
        Symbol::new(text)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
