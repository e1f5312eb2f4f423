// The sources of answers to asks that do not wait, and of the plans that `askHow` returns.
!main.
+!main <- for (.range(I, 1, 3)) { .send(knower, askOne, b(I)); .wait(b(I)) };
          .send(knower, askAll, c(_)); .wait(c(1) & c(2));
          .send(knower, askHow, { +!skill(_) }, Plans);
          for (.member({ @Label +!_ : _ <- _ }, Plans)) {
             Label =.. [_, Name, _, Notes];
             .findall(S, .member(source(S), Notes), Sources);
             .print("= ", Name, Sources)
          };
          .stopMAS.
+b(I)[|Notes] <- .print("= ", b(I), Notes).
+c(I)[|Notes] <- .print("= ", c(I), Notes).
