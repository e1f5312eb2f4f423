// What an agent does with a message when none of its own plans for +!kqml_received applies.
// tell, untell, achieve and signal are native.

+!kqml_received(Sender, askOne, NS::Question, Id) : NS::Question[|Annotations]
   <- .send(Sender, tell, NS::Question[|Annotations], Id).

+!kqml_received(Sender, askOne, NS::Question, Id)
   <- .add_nested_source(Question, Sender, Asked);
      ?NS::Asked;
      .send(Sender, tell, NS::Question, Id).

-!kqml_received(Sender, askOne, NS::Question, Id)
   <- .send(Sender, untell, NS::Question, Id).

+!kqml_received(Sender, askAll, NS::Question, Id)
   <- .findall(NS::Question[|Annotations], NS::Question[|Annotations], Answers);
      .send(Sender, tell, Answers, Id).

+!kqml_received(_, unachieve, NS::Goal, _)
   <- .drop_desire(NS::Goal).

// One atomic step, so that the plans are there for the very next message.
@[atomic]
+!kqml_received(Sender, tellHow, Plans, _) : .remove_source_annot(Plans, Unsigned)
   <- .add_plan(Unsigned, Sender).

+!kqml_received(Sender, untellHow, Labels, _)
   <- .remove_plan(Labels, Sender).

+!kqml_received(Sender, askHow, Trigger, Id)
   <- .relevant_plans(Trigger, Plans);
      .send(Sender, tellHow, Plans, Id).
