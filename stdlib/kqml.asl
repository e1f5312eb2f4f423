// What an agent does with a message when its program has no plan for it. `tell`, `untell`,
// `achieve` and `signal` need no plan: the interpreter handles them.
//
// Other agents can see how many steps each plan takes, so that number must not change.
// A plain variable matches no literal of another namespace, hence `Space::`.

// Requests: one step, and no reply.

+!kqml_received(_, unachieve, Space::Goal, _) <- .drop_desire(Space::Goal).
+!kqml_received(Teacher, untellHow, Labels, _) <- .remove_plan(Labels, Teacher).

// The teacher becomes the plans' only source, so that it alone can withdraw them. Being atomic,
// this runs before the next message is read, which may be a request to use them.
@[atomic]
+!kqml_received(Teacher, tellHow, Offered, _)
   :  .remove_source_annot(Offered, Plans)
   <- .add_plan(Plans, Teacher).

// Questions with any number of answers: one step to collect them, and one to reply.

+!kqml_received(Asker, askHow, Trigger, Ticket)
   <- .relevant_plans(Trigger, Found);
      .send(Asker, tellHow, Found, Ticket).

+!kqml_received(Asker, askAll, Space::Query, Ticket)
   <- .findall(Space::Query[|Annotations], Space::Query[|Annotations], Found);
      .send(Asker, tell, Found, Ticket).

// A question with one answer: from the beliefs, or else from a `+?` plan, or else `untell`.

+!kqml_received(Asker, askOne, Space::Query, Ticket)
   :  Space::Query[|Annotations]
   <- .send(Asker, tell, Space::Query[|Annotations], Ticket).

// The test goal names the asker as its source. It shares its variables with the query.
+!kqml_received(Asker, askOne, Space::Query, Ticket)
   <- .add_nested_source(Space::Query, Asker, Space::TestGoal);
      ?Space::TestGoal;
      .send(Asker, tell, Space::Query, Ticket).

-!kqml_received(Asker, askOne, Space::Query, Ticket)
   <- .send(Asker, untell, Space::Query, Ticket).
