// The contract net protocol: announce a task, collect offers, and hire the cheapest agent that
// gets it done.
//
// A manager calls     !contract_net::delegate(Task, Agents, OfferMs, WorkMs, Contract).
// A contractor has    contract_net::price(Task, Manager, Price), as a belief, rule or +? plan,
// and a plan for      +!contract_net::perform(Task, Result).

{ begin namespace(contract_net) }

jobs_given(0).

// ---- The manager ----

+!delegate(Task, Agents, OfferMs, WorkMs, Contract)
   <- !offers(Task, Agents, OfferMs, Offers);
      !award(Task, Offers, WorkMs, Contract).

// Offers is a list of offer(Price, Agent), cheapest first.
+!offers(Task, all, Ms, Offers)
   <- .all_names(Everybody);
      .my_name(Me);
      .difference(Everybody, [Me], Others);
      !offers(Task, Others, Ms, Offers).
+!offers(_, Agents, _, _) : not .list(Agents)
   <- .concat("the agents to ask must be a list or `all`, not ", Agents, Why);
      .fail(error(wrong_arguments), error_msg(Why)).
+!offers(Task, Agents, Ms, Offers)
   <- .my_name(Me);
      !ask(Agents, ::price(Task, Me, _), Ms, Replies);
      .setof(offer(Price, Agent),
             .member(::price(_, _, Price)[source(Agent)], Replies) & .number(Price),
             Offers).

// Tries the offers in the order given.
+!award(Task, [], _, _)
   <- .concat("nobody took on and finished ", Task, Why);
      .fail(error(no_contractor), error_msg(Why)).
+!award(Task, [offer(Price, Agent) | Others], Ms, Contract)
   <- !new_job(Job);
      !ask([Agent], ::work(Job, Task, _), Ms, Replies);
      if (.member(::work(_, _, done(Result)), Replies)) {
         .findall(Loser, .member(offer(_, Loser), Others), Losers);
         !notify(Losers, signal, ::rejected(Task));
         Contract = contract(Agent, Price, Result);
      } else {
         !notify([Agent], unachieve, ::job(Job, _, _));
         !award(Task, Others, Ms, Contract);
      }.

@new_job[atomic]
+!new_job(job(Me, N + 1)) : jobs_given(N) & .my_name(Me)
   <- -+jobs_given(N + 1).

// An agent that has left is neither asked nor waited for.
present(Agents, Present) :- .all_names(Everybody) & .intersection(Agents, Everybody, Present).

+!ask(Agents, NS::Question, Ms, Replies) : present(Agents, [First | Others])
   <- .send([First | Others], askOne, NS::Question, Replies, Ms).
+!ask(Agents, _::_, _, []) : .list(Agents).

+!notify(Agents, Performative, NS::Content) : present(Agents, Present)
   <- .send(Present, Performative, NS::Content).

// ---- The contractor ----

+?work(Job, Task, Outcome) <- !job(Job, Task, Outcome).

// A goal of its own, so that the manager can call off this job and no other.
+!job(job(Manager, _), Task, Outcome)
   <- !perform(Task, Result)[source(Manager)];
      Outcome = done(Result).
-!job(_, _, failed).

{ end }
