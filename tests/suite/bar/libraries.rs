//! tasks.asl, coordination.asl, reciprocity.asl and conversations.asl, away from the bar.

use crate::support::run_with;

/// What the agents `a`, `b`, ... say, each of which includes the library.
fn said(library: &str, sources: &[&str]) -> Vec<String> {
    let names = &["a.asl", "b.asl", "c.asl"][..sources.len()];
    let include = |source| format!("{{ include(\"{library}.asl\") }} {source}");
    let texts: Vec<String> = sources.iter().map(include).collect();
    let files: Vec<_> = names.iter().copied().zip(texts.iter().map(String::as_str)).collect();
    let run = run_with(&files, &[&["run", "--strict"], names].concat());
    assert_eq!((run.status, &*run.stderr), (0, ""), "{}", run.stdout);
    run.said().into_iter().map(str::to_owned).collect()
}

#[test]
fn tasks_run_in_order_and_a_failure_ends_only_its_own() {
    let agent = "
        tasks::steps(meal, [cook, wash]). tasks::steps(wash, [rinse, drop, dry]).
        !add([meal, nap, nap]).
        +!add(Tasks) <- for (.member(T, Tasks)) { !tasks::add(T); }.
        +!tasks::perform(drop) <- .fail(error_msg(\"crash\")).
        +!tasks::perform(Step) <- .wait(10); .print(Step).
        +tasks::failed(Task, Why) <- .print(Task, \": \", Why).";
    assert_eq!(said("tasks", &[agent]), ["cook", "rinse", "meal: crash", "nap", "nap"]);
}

#[test]
fn tasks_taken_along_end_with_the_first() {
    let agent = "
        !go. +!go <- !tasks::add(post(1)); !tasks::add(nap); !tasks::add(post(2)).
        +!tasks::perform(post(_))
           <- .wait(10); !tasks::take_along(post(_));
              .findall(T, tasks::current(T), Now); .findall(T, tasks::queued(T), Later);
              .print(Now, Later).
        +!tasks::perform(nap) <- .wait(10).
        +tasks::done(Task) <- .print(Task).";
    assert_eq!(said("tasks", &[agent]), ["[post(1),post(2)][nap]", "post(1)", "post(2)", "nap"]);
}

#[test]
fn chores_yield_to_tasks_and_one_that_fails_is_not_repeated() {
    let agent = "
        dirty(1). dirty(2). tasks::chore(wipe(N)) :- dirty(N).
        !go. +!go <- !tasks::wake; .wait(5); !tasks::add(serve).
        +!tasks::perform(wipe(1)) <- .wait(10); -dirty(1); .print(wiped).
        +!tasks::perform(wipe(2)) <- .fail(error_msg(\"stuck\")).
        +!tasks::perform(serve) <- .print(served).";
    assert_eq!(said("tasks", &[agent]), ["wiped", "served", "the task wipe(2) failed: stuck"]);
}

const BIDDER: &str = "
    utility(zeal, _, assign(sweep, executor, Me), 1) :- .my_name(Me).
    +!coordination::take_on(Task) <- .wait(10); !coordination::report(Task, clean).";

#[test]
fn a_tie_goes_to_the_owner_and_then_to_its_successor() {
    let owner = "
        !go.
        +!go <- !coordination::auction(sweep, [a, b, c], [zeal], W); .print(W);
                !coordination::auction(mop, [a, b, c], [zeal], Keeper); .print(Keeper).
        +!coordination::take_on(_).
        +coordination::result(Task, Result, W) : .favours(W, From, To)
           <- .print([Task, Result, W, From, To]).";
    assert_eq!(said("coordination", &[BIDDER, owner, BIDDER]), ["c", "b", "[sweep,clean,c,0,1]"]);
}

#[test]
fn a_task_that_was_won_cannot_be_auctioned_again() {
    let owner = "!go. +!go <- !coordination::auction(sweep, [a, b], [zeal], _).";
    let shirker = "
        utility(zeal, _, assign(sweep, executor, b), 1).
        +!coordination::take_on(Task) <- !coordination::auction(Task, [a, b], [zeal], _).
        -!coordination::take_on(_)[error(E)] : .favours(a, From, To) <- .print([E, From, To]).";
    assert_eq!(said("coordination", &[owner, shirker]), ["[already_auctioned,1,0]"]);
}

#[test]
fn bidders_see_what_the_owner_would_do_instead() {
    let owner = "
        coordination::if_passed(_, then(lunch)).
        !go. +!go <- !coordination::auction(sweep, [a, b], [care], W); .print(W).";
    let friend = "
        pair_utility(care, a, assign(_, executor, b), then(lunch), 1).
        +!coordination::take_on(_).";
    assert_eq!(said("coordination", &[owner, friend]), ["b"]);
}

#[test]
fn reciprocity_weighs_the_social_view_alone() {
    let chooser = "
        !go.
        +!go <- !reciprocity::thank(b); !choose(1); !choose(0).
        +!choose(S)
           <- -+reciprocity::sociability(S);
              !reciprocity::choose_view(work, play, View);
              .madem_decide([b, c], [b, c], [View], Winner);
              .print(View, \" \", Winner).";
    let keen = "utility(_, _, Me, 1) :- .my_name(Me).";
    let creditor = format!("{keen} !go. +!go <- .wait(10); ?reciprocity::credit(a, N); .print(N).");
    assert_eq!(said("reciprocity", &[chooser, &creditor, keen]), ["play c", "work b", "1"]);
}

#[test]
fn sociability_follows_the_shortfall() {
    let agent = "
        !go.
        +!go <- for (.member(Had, [0, 35, 90])) {
                   !reciprocity::regulate(Had, 40, 20);
                   .findall(S, reciprocity::sociability(S), All); .print(All);
                }.";
    assert_eq!(said("reciprocity", &[agent]), ["[1]", "[0.25]", "[0]"]);
}

#[test]
fn only_a_favour_that_is_done_counts() {
    let asker = "
        !go.
        +!go <- for (.member(Goal, [help(10), rob, help(none), help(500)])) {
                   !conversations::ask_favour(b, Goal, 100, Answer); .print(Answer);
                };
                .wait(1000); .favours(b, From, To); .print([From, To]).";
    let helper = "
        conversations::willing(a, help(_)).
        +!help(Ms) : .number(Ms) <- .wait(Ms).
        !go. +!go <- .wait(2000); .favours(a, From, To); .print([From, To]).";
    let expected = ["done", "refused", "failed", "timeout", "[0,1]", "[1,0]"];
    assert_eq!(said("conversations", &[asker, helper]), expected);
}

#[test]
fn a_meeting_becomes_a_chat_or_lapses() {
    let host = "
        !go.
        +!go <- !conversations::plan_meeting(b, 100, 50); !conversations::plan_meeting(c, 100, 50).
        +!conversations::approach(Partner, _) <- .wait(here(Partner)).
        +conversations::lapsed(Partner) : conversations::chatted(N, Ms) <- .print([Partner, N, Ms]).";
    let guest = "
        +conversations::invited[source(Host)] <- .wait(20); .send(Host, tell, here(b)).
        +conversations::chatting(Partner, _) <- .print(\"hello \", Partner).
        -conversations::chatting(Partner, _) <- .print(\"bye \", Partner).";
    assert_eq!(said("conversations", &[host, guest, ""]), ["hello a", "bye a", "[c,1,50]"]);
}

#[test]
fn the_workshop_mends_every_bicycle_with_the_same_libraries() {
    for setting in ["sociability=0", "sociability=1"] {
        let run = run_with(&[], &["run", "--example", "workshop", "--strict", "--set", setting]);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        assert_eq!(run.stdout.matches("bicycle is ready").count(), 6, "{}", run.stdout);
    }
}
