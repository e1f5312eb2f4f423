// The error that each action gives for an argument of the wrong type.
!main.
+!main <- for (.member(Call, [
             { .delete(tea, cup, _) }, { .delete(1, 2, _) }, { .delete(0, tea, [a], _) },
             { .reverse([a], tea) }, { .union([a], [b], tea) }, { .difference([a], [b], 2) },
             { .intersection([a], [b], "cup") }, { .sublist(tea, [a]) }, { .concat([a], [b], tea) },
             { .set.create(tea) }, { .relevant_rules(2, _) }, { .namespace(2) }, { .plan_label(_, 2) },
             { .kill_agent(2) }, { .kill_agent(nobody, _) }, { .verbose(_) }, { .random(_, _, 1) },
             { .set_random_seed(_) }, { .wait({ +none }, _, _) }, { .drop_future_intention(2) },
             { .send(self, tell, b, _, 1) }
          ])) { !try(Call) };
          .stopMAS.
+!try(Call) <- Call; .print("= no error").
-!try(_)[error(E)] <- .print("= ", E).
