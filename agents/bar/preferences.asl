// What a waiter bids. The equations are those of "MADeM: a multi-modal decision making for social
// MAS" by Grimaldo, Lozano and Barber; docs/replication.md says how we read them.

// ---- Performance (equations 13 and 14): the sooner I could do it, the better ----

utility(performance, _, assign(Task, executor, Me), 1) :- .my_name(Me) & can_add(Task).
utility(performance, _, assign(Task, executor, Me), U)
   :- .my_name(Me) & time_to_be_free(Free) & queue_time(Task, Queue)
    & U = 1 / (1 + (Free + Queue) / 120).

// ---- Parallelism: the all-or-nothing performance of the reciprocal waiters ----

utility(parallelism, Me, assign(Task, executor, Me), 1) :- .my_name(Me) & is_clear(Task).
utility(parallelism, Owner, assign(Task, executor, Me), 1)
   :- .my_name(Me) & Owner \== Me & can_add(Task).

// ---- Tiredness (equation 17): the smaller my share of the work so far, the better ----

utility(tiredness, _, assign(_, executor, Me), U)
   :- .my_name(Me) & tasks::added(Mine) & bar.tasks(All)
    & U = 1 - Mine / math.max(1, All - 1).   // the task on offer is nobody's yet

// ---- Social (equations 15 and 16): would I get to see my friend? ----

// An owner is half content to keep its task.
utility(social, Me, assign(_, executor, Me), 0.5) :- .my_name(Me).

// Internal: I do the task, close to where my friend does its next one.
pair_utility(social, Owner, assign(Task, executor, Me), meanwhile(Next), 1)
   :- .my_name(Me) & friend(Owner) & near(Task, Next)
    & duration(Next, Seconds) & remaining(Left) & Seconds > Left.

// External: my friend keeps the task and starts at once, close to where I work.
pair_utility(social, Owner, assign(Task, executor, Owner), at_once, 1) :- joins_me(Owner, Task).
utility(social, Owner, meet(Me, Task), 1) :- .my_name(Me) & joins_me(Owner, Task).

joins_me(Owner, Task) :- tasks::current(Mine) & friend(Owner) & near(Mine, Task).

// ---- Estimates ----

// The task would ride along with what I am doing.
can_add(use(Dispenser, _))
   :- tasks::current(use(Dispenser, _))
    & capacity(Dispenser, Capacity) & .count(tasks::pending(use(Dispenser, _))) < Capacity.
can_add(give(_, _))
   :- tasks::current(give(_, _)) & hands(Hands) & .count(tasks::pending(give(_, _))) < Hands.

is_clear(use(Dispenser, _)) :- bar.queue(Dispenser, 0, 0).
is_clear(give(_, _)) :- tasks::idle.

can_start(Task) :- tasks::idle & is_clear(Task).

next_task(Task) :- tasks::pending(Task).
next_task(use(Dispenser, Customer))
   :- bar.next_order(Product, Customer) & supplies(Dispenser, Product).

duration(use(Dispenser, _), Seconds) :- .ontology(property(Dispenser, use_time, Seconds)).
duration(give(_, _), 8).

remaining(Seconds) :- operating(Dispenser) & bar.queue(Dispenser, Seconds, _).
remaining(Seconds) :- not operating(_) & tasks::current(Task) & duration(Task, Seconds).
remaining(0) :- not operating(_) & not tasks::current(_).

time_to_be_free(Seconds)
   :- remaining(Left) & .findall(S, tasks::queued(Task) & duration(Task, S), Agenda)
    & Seconds = Left + math.sum(Agenda).

queue_time(use(Dispenser, Customer), Seconds)
   :- bar.queue(Dispenser, Running, Waiting) & duration(use(Dispenser, Customer), Each)
    & Seconds = Running + Waiting * Each.
queue_time(give(_, _), 0).

place_of(use(Dispenser, _), Dispenser).
place_of(give(_, _), counter).

near(Task, Other)
   :- place_of(Task, Here) & place_of(Other, There) & bar.distance(Here, There, Metres)
    & earshot(Earshot) & Metres <= Earshot.

// ---- What the ontology says ----

friend(Other) :- .my_name(Me) & .ontology(related(friend, Me, Other)).
hands(N) :- .my_name(Me) & .ontology(property(Me, hands, N)).
earshot(Metres) :- .my_name(Me) & .ontology(property(Me, earshot, Metres)).
supplies(Dispenser, Product) :- .ontology(related(supplies, Dispenser, Product)).
capacity(Dispenser, N) :- .ontology(property(Dispenser, capacity, N)).
