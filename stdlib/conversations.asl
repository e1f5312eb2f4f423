// Small talk between agents: asking a favour, planning a meeting, and chatting.
//
// An agent calls  !conversations::ask_favour(Agent, Goal, Ms, Answer),
//                 !conversations::plan_meeting(Partner, PatienceMs, ChatMs) or
//                 !conversations::chat(Partner, Ms).
// It says which favours it does with       conversations::willing(Asker, Goal),
// and how it gets to a meeting in a plan  +!conversations::approach(Partner, ChatMs).

{ begin namespace(conversations) }

// The number of chats begun, and their milliseconds.
chatted(0, 0).

// ---- Favours ----

// Answer is done, refused, failed or timeout.
+!ask_favour(Agent, Goal, Ms, Answer)
   <- .send([Agent], askOne, ::favour(Goal, _), Replies, Ms);
      !hear(Replies, Agent, Goal, Answer).

+!hear([::favour(_, Answer)], _, _, Answer).
+!hear([], Agent, Goal, timeout) : .my_name(Me)
   <- .send(Agent, unachieve, ::oblige(Me, Goal, _)).
+!hear([false], _, _, refused).

+?favour(Goal, Answer)[source(Asker)] : willing(Asker, Goal) <- !oblige(Asker, Goal, Answer).
+?favour(_, refused).

// The helper tells the asker to count the favour, so both count it or neither does.
+!oblige(Asker, Goal, Answer)
   <- !default::Goal;
      !settle(Asker);
      Answer = done.
-!oblige(_, _, failed).

@conversations_settle[atomic]
+!settle(Asker)
   <- .send(Asker, achieve, ::owe);
      .add_favour(from, Asker).

+!owe[source(Helper)] <- .add_favour(to, Helper).

// ---- Meetings ----

// The meeting goes on beside whatever else the agent does.
+!plan_meeting(Partner, PatienceMs, ChatMs)
   <- .send(Partner, signal, ::invited);
      !!meet(Partner, PatienceMs, ChatMs).

+!meet(Partner, PatienceMs, ChatMs)
   <- !approach(Partner, ChatMs)[hard_deadline(PatienceMs)];
      !chat(Partner, ChatMs).
-!meet(Partner, _, _)[error(deadline_reached)]
   <- .signal({ +::lapsed(Partner) }).

// ---- Chats ----

+!chat(Partner, Ms)
   <- .send(Partner, achieve, ::listen(Ms));
      !talk(Partner, Ms).

+!listen(Ms)[source(Partner)] <- !talk(Partner, Ms).

+!talk(Partner, Ms)
   <- !count_chat(Ms, Number);
      ++chatting(Partner, Number);
      .wait(Ms);
      --chatting(Partner, Number).

@conversations_count_chat[atomic]
+!count_chat(Ms, Chats + 1) : chatted(Chats, Total)
   <- -+chatted(Chats + 1, Total + Ms).

{ end }
