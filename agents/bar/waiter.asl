// A waiter takes orders and auctions each one's two tasks among the team:
//
//    use(Dispenser, Customer)   make the product
//    give(Product, Customer)    bring it to the counter
//
// What a waiter bids is in preferences.asl, and how it does a task is in service.asl.

{ include("tasks.asl") }
{ include("coordination.asl") }
{ include("reciprocity.asl") }
{ include("conversations.asl") }
{ include("preferences.asl") }
{ include("service.asl") }

// ---- The kinds of waiter differ only in their weights ----

weights(coordinated,     [performance(0.75),  social(0.125), tiredness(0.125)]).
weights(social,          [performance(0.125), social(0.75),  tiredness(0.125)]).
weights(egalitarian,     [performance(0.125), social(0.125), tiredness(0.75)]).
weights(self_interested, [performance(1),     social(0),     tiredness(0)]).
weights(reciprocal,      [parallelism(1),     social(1)]).   // its Sociability picks the view

personal_weights(self_interested, attitude(0)).              // the others' bids weigh nothing
personal_weights(_, Attitude) :- attitude(Attitude).

!start.

+!start : kind(Kind) & weights(Kind, Weights) & personal_weights(Kind, Attitude) & sociability(S)
   <- .set_welfare(elitist);
      .set_selection(probabilistic);
      .set_weights(utility, Weights);
      .set_weights(personal, Attitude);
      +reciprocity::attitude(Attitude);
      +reciprocity::sociability(S);
      .findall(Waiter, .ontology(instance(Waiter, waiter)), Team);
      +team(Team).

// ---- The life of an order ----

// With nothing on my agenda, I see to the cash desk.
tasks::chore(take_order) :- orders_waiting.

+orders_waiting <- !tasks::wake.

+!tasks::perform(take_order)
   <- take_order(Order);   // it is `none` if another waiter was quicker
      if (Order = order(Product, Customer) & supplies(Dispenser, Product)) {
         !allocate(use(Dispenser, Customer));
      }.

+!coordination::take_on(Task) <- !tasks::add(Task).

+tasks::done(Task) <- !coordination::report(Task, done).

+coordination::result(use(Dispenser, Customer), done, _) : supplies(Dispenser, Product)
   <- !allocate(give(Product, Customer)).

// ---- Who does a task? ----

// My friends want to know what I would do, to tell whether we would meet.
coordination::if_kept(Task, at_once) :- can_start(Task).
coordination::if_passed(_, meanwhile(Next)) :- next_task(Next).

+!allocate(Task) : team(Team)
   <- !coordination::options(Task, Team, Options);
      !choose_views(Views);
      .madem_decide(Options, Team, Views, Choice, report(View, _, _, _));
      !coordination::award(Choice, Winner);
      if (not .my_name(Winner)) { ask_favour(Winner, Task); }
      if (View == social) { !plan_meeting(Choice); }.

// A waiter that weighs parallelism leaves the view to its Sociability. The others draw it by weight.
+!choose_views([View]) : kind(Kind) & weights(Kind, Weights) & .member(parallelism(_), Weights)
   <- !regulate;
      !reciprocity::choose_view(parallelism, social, View).
+!choose_views([performance, social, tiredness]).

// A waiter that wants to chat for a share of its time sets its own Sociability.
+!regulate : chat_share(Share) & Share > 0 & conversations::chatted(_, Ms) & bar.clock(Now)
   <- !reciprocity::regulate(Ms / 1000, Share * Now, 30).
+!regulate.

// ---- Meeting friends ----

// A friend took the task in order to meet me.
+!plan_meeting([assign(_, executor, Friend) | _]) : not .my_name(Friend)
   <- !meet(Friend).

// I kept it, and friends who work nearby may be glad of that.
+!plan_meeting([assign(Task, executor, _), at_once]) : team(Team)
   <- .findall(meet(Friend, Task), friend(Friend), Options);
      .madem_decide([nobody | Options], Team, [social], Choice);
      if (Choice = meet(Friend, _)) { !meet(Friend); }.
+!plan_meeting(_).

// We chat for five seconds, if we get the chance within a minute.
+!meet(Friend) <- !conversations::plan_meeting(Friend, 60000, 5000).

+!conversations::approach(Friend, Ms) <- chat(Friend, Ms / 1000).
