// Asks everybody one question. The harness adds the belief size(N).
answers(0, 0).

!main.

+!main <- .broadcast(achieve, question).

@count_answer[atomic]
+!answer(A) : answers(Count, Sum) & size(N)
   <- -+answers(Count + 1, Sum + A);
      if (Count + 1 == N) {
         .print("= ", Sum + A);
         .stopMAS;
      }.
