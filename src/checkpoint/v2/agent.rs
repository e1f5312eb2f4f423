//! One agent. Steps, slots, cells and positions are those of the abstract machine in the manual.

use super::{
    BeliefBaseId, CallId, LibraryId, PlaceId, PlanId, RuleId, SymbolId, TermId, records, variants,
};

/// The time in microseconds, then the serial number that orders simultaneous timers.
pub(crate) type TimerKey = (u64, u32);
/// The utilities that are not 0, each after its cell: view times allocations, plus allocation.
/// For an option space of N assignments a view has N + N * N cells: the assignments, then the pairs.
pub(crate) type Ballot = Vec<(u64, f64)>;

records! {
    struct Agent {
        beliefs: BeliefBaseId,
        library: LibraryId,
        random: Random,
    } optional {
        /// What counts against the `beliefs` limit.
        beliefs_gained: i64,
        /// The last number given to an intention, a wait, a timer or a message.
        serial: u32,
        sleep: SleepState,
        mailbox: Vec<Message>,
        events: Vec<Event>,
        goal_state_events: Vec<Event>,
        /// By slot.
        intentions: Vec<Option<Intention>>,
        /// The empty slots. The last is used first.
        vacant: Vec<u32>,
        ready: Vec<u32>,
        atomic: Vec<u32>,
        timers: Vec<(TimerKey, Timer)>,
        /// Whether something has happened since waiting conditions were last tested.
        conditions_dirty: bool,
        /// Whether it had a goal condition or sub-plans at the last check.
        has_scopes: bool,
        warned: Vec<Option<PlaceId>>,
        auctions: Option<Box<Auctions>>,
        collections: Vec<CollectionEntry>,
        last_collection: u64,
        namespaces: Vec<(SymbolId, Vec<(SymbolId, TermId)>)>,
        verbosity: Option<u8>,
        /// The numbers that a tool has given to intentions, such as that of the test that one runs.
        tags: Vec<(IntentionRef, u64)>,
    }

    struct Message {
        sender: SymbolId,
        performative: SymbolId,
        content: TermId,
        role: MessageRole,
    }

    struct WaitId {
        slot: u32,
        serial: u32,
    }

    struct IntentionRef {
        slot: u32,
        id: u32,
    }

    struct Intention {
        id: u32,
        state: IntentionState,
        machine: Machine,
    } optional {
        /// Outermost first.
        frames: Vec<Frame>,
        suspended: bool,
        /// How many frames at the bottom are copies of those of `owner`.
        inherited: u32,
        owner: Option<IntentionRef>,
        loops: Vec<Loop>,
        branches: Vec<Branch>,
        /// The index of each frame with a `hard_deadline`, and its timer.
        deadlines: Vec<(u32, TimerKey)>,
        /// The index of each failure handler that is atomic because a plan that it replaces was.
        atomic_handlers: Vec<u32>,
    }

    struct Frame {
        plan: PlanId,
        goal: TermId,
    } optional {
        /// Absent once the body is over.
        step: Option<u32>,
        base: u32,
        floor: u32,
        trail: u32,
    }

    struct Posted {
        kind: TriggerKind,
        literal: TermId,
    } optional {
        floor: u32,
        tail_call: bool,
        place: Option<PlaceId>,
    }

    struct Waiting {
        wait: Wait,
        id: WaitId,
        since: u64,
    } optional {
        elapsed: Option<TermId>,
        timer: Option<TimerKey>,
    }

    struct Loop {
        /// How many frames there were when it began.
        depth: u32,
        search: Search,
    }

    struct Branch {
        fork: u32,
        frame: u32,
        needs_all: bool,
    }

    struct Machine {} optional {
        cells: Vec<Option<TermId>>,
        trail: Vec<u32>,
        activations: Vec<Activation>,
        choices: Vec<Choice>,
    }

    /// The lengths of the cells and the trail at some moment.
    struct Mark {
        cells: u32,
        trail: u32,
    }

    /// The lengths of the machine's stacks when a search began.
    struct Search {
        mark: Mark,
        choices: u32,
        activations: u32,
    }

    struct Position {
        instruction: u32,
    } optional {
        /// Absent in the condition of the loop itself.
        activation: Option<u32>,
    }

    struct Activation {
        rule: RuleId,
        base: u32,
        depth: u32,
        resume: Position,
    }

    struct Choice {
        alternative: Alternative,
        position: Position,
        mark: Mark,
        activations: u32,
    }

    struct CollectionEntry {
        number: u64,
        collection: Collection,
    } optional {
        /// The same row of the terms as every other use of the handle.
        handle: Option<TermId>,
    }

    struct Auctions {} optional {
        inbox: Vec<AuctionMessage>,
        /// By the decision's number.
        open: Vec<(u32, Auction)>,
        last_decision: u32,
        settings: Option<AuctionSettings>,
    }

    struct Auction {
        decision: OpenDecision,
        target: ResultTarget,
        timer: TimerKey,
    }

    struct OpenDecision {
        call: CallId,
        voters: Vec<SymbolId>,
        allocations: Vec<TermId>,
        welfare: Welfare,
        voter_weights: Vec<f64>,
        view_weights: Vec<f64>,
        /// By voter.
        ballots: Vec<Option<Ballot>>,
        /// How many voters have neither answered nor been found missing.
        awaited: u64,
    } optional {
        /// The positions of the views to minimise.
        cost_views: Vec<u64>,
    }

    /// The weights are the terms that the program gave.
    struct AuctionSettings {
        personal_weights: TermId,
        welfare: Welfare,
        timeout_ms: f64,
    } optional {
        view_weights: Option<TermId>,
        probabilistic: bool,
        favours: Vec<(SymbolId, Favours)>,
    }

    struct Favours {
        from: u64,
        to: u64,
    }
}

impl Agent {
    /// An agent with no optional field.
    pub(crate) fn new(beliefs: BeliefBaseId, library: LibraryId, random: Random) -> Agent {
        Agent {
            beliefs,
            library,
            random,
            beliefs_gained: 0,
            timers: Vec::new(),
            goal_state_events: Vec::new(),
            has_scopes: false,
            warned: Vec::new(),
            auctions: None,
            collections: Vec::new(),
            last_collection: 0,
            namespaces: Vec::new(),
            verbosity: None,
            tags: Vec::new(),
            serial: 0,
            sleep: SleepState::default(),
            mailbox: Vec::new(),
            events: Vec::new(),
            intentions: Vec::new(),
            vacant: Vec::new(),
            ready: Vec::new(),
            atomic: Vec::new(),
            conditions_dirty: false,
        }
    }
}

variants! {
    enum Random {
        Pcg { state: u64, increment: u64 },
        Java(u64),
    }

    #[derive(Default, PartialEq)]
    enum SleepState {
        Awake,
        FallingAsleep,
        #[default]
        Asleep,
    }

    enum TriggerKind {
        Added,
        Removed,
        Goal,
        GoalFailed,
        GoalState,
        Test,
        TestFailed,
        TestState,
    }

    enum MessageRole {
        Notice(u32),
        Question(WaitId),
        Reply(WaitId),
    }

    enum Event {
        External { kind: TriggerKind, literal: TermId, place: Option<PlaceId> },
        /// The slot of an intention.
        Internal(u32),
    }

    enum Timer {
        Timeout(WaitId),
        Deadline,
        Decision(u32),
        Post { kind: TriggerKind, literal: TermId, place: Option<PlaceId> },
    }

    enum IntentionState {
        Ready,
        Posted(Posted),
        Stepped,
        Waiting(Waiting),
        AwaitingCondition,
    }

    enum Wait {
        Time,
        Event { kind: TriggerKind, pattern: TermId },
        Condition { formula: TermId, rule: RuleId },
        Reply { answer: TermId, missing: u64, replies: Option<Vec<TermId>> },
        Action(TermId),
        Decision { id: u32, pattern: TermId },
    }

    enum Alternative {
        Branch,
        Try,
        /// The beliefs from this position in their table.
        Beliefs(i64),
        OneOf { pattern: TermId, candidates: TermId },
        Range { pattern: TermId, next: i64, to: i64, step: i64 },
        /// The cursor of an internal action that has more answers.
        Retry(TermId),
    }

    enum Collection {
        Set(Vec<TermId>),
        Map(Vec<(TermId, TermId)>),
        Queue(Vec<TermId>),
        /// Each item has the number of items that were added before it.
        Priority { items: Vec<(TermId, u64)>, added: u64 },
    }

    enum AuctionMessage {
        Call { call: CallId, auctioneer: u32, voter: u32 },
        Bid { id: u32, voter: u32, ballot: Option<Ballot> },
    }

    enum ResultTarget {
        Intention { wait_id: WaitId, with_report: bool },
        Event { id: TermId, place: Option<PlaceId> },
    }

    enum Welfare {
        /// The name that programs use.
        BuiltIn(String),
        Rule(SymbolId),
    }
}
