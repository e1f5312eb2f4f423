// An agenda: tasks are done one after another, in the order in which they were added.
//
// An agent calls     !tasks::add(Task)
// and has plans for  +!tasks::perform(Task).
// It may also have   tasks::steps(Task, Steps), for a task that is a sequence of others,
// and                tasks::chore(Chore), for something to perform while the agenda is empty.

{ begin namespace(tasks) }

added(0).

queued(Task) :- entry(_, Task).

pending(Task) :- current(Task) | entry(_, Task).

idle :- not pending(_).

@tasks_add[atomic]
+!add(Task) : added(N)
   <- -+added(N + 1);
      +>entry(N, Task);
      !wake.

// Makes a queued task current beside the one that is being performed, and they end together.
@tasks_take_along[atomic]
+!take_along(Task) : entry(N, Task)
   <- -entry(N, Task);
      +>current(Task).

// A plan may end one of its tasks early.
@tasks_finish[atomic]
+!finish(Task) : current(Task)
   <- -current(Task);
      .signal({ +::done(Task) }).

// An agent that has stopped for lack of work looks for some again.
@tasks_wake[atomic]
+!wake
   <- .abolish(::given_up(_));
      if (not working) {
         +working;
         !!work;
      }.

+!work : queued(Task)
   <- !attempt(Task);
      !work.
+!work : chore(Chore) & not given_up(Chore)
   <- !do_chore(Chore);
      !work.
@tasks_rest[atomic]
+!work
   <- -working.

+!attempt(Task)
   <- !take_along(Task);
      !run(Task);
      while (current(Other)) { !finish(Other); }.
-!attempt(_)[error_msg(Why)]
   <- while (current(Task)) {
         -current(Task);
         !complain(Task, Why);
      }.

+!do_chore(Chore) <- !run(Chore).
-!do_chore(Chore)[error_msg(Why)]
   <- +given_up(Chore);
      !complain(Chore, Why).

+!run(Task) : steps(Task, Steps) <- for (.member(Step, Steps)) { !run(Step); }.
+!run(Task) <- !perform(Task).

// A failure is never silent: either the agent has a plan for it, or it is logged.
+!complain(Task, Why) : .relevant_plan({ +::failed(Task, Why) }, _)
   <- .signal({ +::failed(Task, Why) }).
+!complain(Task, Why)
   <- .log(warning, "the task ", Task, " failed: ", Why).

{ end }
