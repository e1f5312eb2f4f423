// Face-to-face dialogues, one at a time: call, reach, talk, listen.
//
// !converse(Other, Outcome) holds one. Each side tells the other every answer to its own
// to_tell(News), and gets the event +heard(Other, News) for all that it is told.
//
// While one goes on, the agent believes dialogue(Other, Stage).

// How many milliseconds each step takes, or is waited for.
dialogue_time(calling, 200).
dialogue_time(talking, 900).
dialogue_time(silence, 2000).
dialogue_time(absence, 30000).

/* The caller */

// The outcome is talked, refused, unheard, or busy if this agent is in another dialogue.
+!converse(Other, Outcome) : dialogue_time(calling, Time) <-
    .wait(Time);
    !begin_call(Other, Began);
    if (Began) {
        .my_name(Me);
        !ask_aloud(Other, will_talk(Me, _), Answer);
        !after_call(Other, Answer, Outcome);
    } elif (dialogue(Other, _)) {
        !after_call(Other, called_first, Outcome);
    } else {
        Outcome = busy;
    }.

@[atomic]
+!begin_call(Other, true) : not dialogue(_, _) <- +dialogue(Other, calling).
+!begin_call(_, false).

// Both called at once, and this agent has become the listener.
+!after_call(Other, _, talked) : not dialogue(Other, calling) <-
    .wait(not dialogue(Other, _)).
+!after_call(Other, will_talk(_, yes), Outcome) <-
    -+dialogue(Other, reaching);
    !reach(Other);
    !talk(Other, News);
    -+dialogue(Other, listening);
    .my_name(Me);
    !ask_aloud(Other, news_for(Me, News, _), Reply);
    if (news_for(_, _, Theirs) = Reply) {
        !listen(Other, Theirs);
        Outcome = talked;
    } else {
        Outcome = unheard;
    }
    -dialogue(Other, _).
+!after_call(Other, timeout, unheard) <- -dialogue(Other, calling).
+!after_call(Other, _, refused) <- -dialogue(Other, calling).

// Whatever went wrong, the agent must be free to talk again.
-!after_call(Other, _, unheard) <- -dialogue(Other, _).

+!ask_aloud(Other, Question, Answer) : dialogue_time(silence, Time) <-
    .send(Other, askOne, Question, Answer, Time).
-!ask_aloud(_, _, timeout).

// Where agents have to walk to each other, write a plan for this above the include.
+!reach(_).

/* The one who is called */

// Of two who call each other at once, the first in the alphabet stays the caller.
@[atomic]
+?will_talk(Other, yes)
   :  not dialogue(_, _) | dialogue(Other, calling) & .my_name(Me) & Other < Me <-
    -+dialogue(Other, listening);
    !!await_caller(Other).
+?will_talk(_, no).

+!await_caller(Other) : dialogue_time(absence, Time) <-
    .wait(not dialogue(Other, listening), Time, _);
    -dialogue(Other, listening).

+?news_for(Other, Theirs, News) : dialogue(Other, listening) <-
    !talk(Other, News);
    !listen(Other, Theirs);
    -dialogue(Other, _).

/* Both */

// The news is gathered last, so that it is still true when it arrives.
+!talk(Other, News) : dialogue_time(talking, Time) <-
    -+dialogue(Other, talking);
    .wait(Time);
    .findall(Item, to_tell(Item), News).

// Adding a belief runs its plan at once, so the dialogue ends only when all is taken in.
+!listen(Other, News) <-
    for (.member(Item, News)) {
        +heard(Other, Item);
        -heard(Other, Item);
    }.

// Tells one piece of news with no dialogue, to an agent or a list of them.
+!mention(Whom, Item) <- .send(Whom, achieve, overhear(Item)).

+!overhear(Item)[source(Other)] <- !listen(Other, [Item]).
