//! Programs that pass in the usual order and fail in another, each with its mended version.

use tempfile::TempDir;

use super::{explore, explore_for_finding, token};
use crate::debugger::repl_in;
use crate::support::{folder_with, tertulia};

struct Race {
    /// The agents in order, and `properties.asl` if there are properties.
    files: &'static [(&'static str, &'static str)],
    /// Part of what is reported.
    symptom: &'static str,
    /// Texts and their replacements.
    mends: &'static [(&'static str, &'static str)],
}

impl Race {
    fn folder(&self, is_mended: bool) -> TempDir {
        let mend = |text: String, (old, new): &(&str, &str)| text.replace(old, new);
        let mends = self.mends.iter().filter(|_| is_mended);
        let texts = self.files.iter().map(|(_, text)| mends.clone().fold(text.to_string(), mend));
        let texts = Vec::from_iter(texts);
        folder_with(&Vec::from_iter(
            self.files.iter().zip(&texts).map(|(it, text)| (it.0, &**text)),
        ))
    }

    fn check(&self) {
        let names = self.files.iter().map(|(name, _)| *name);
        let agents = Vec::from_iter(names.filter(|name| *name != "properties.asl"));
        let has_properties = agents.len() < self.files.len();
        let properties: &[&str] =
            if has_properties { &["--properties", "properties.asl"] } else { &[] };
        let (input, racy) = ([&agents, properties].concat(), self.folder(false));
        let run =
            |more: &[&str]| tertulia(racy.path(), &[&["run", "--strict"], &*input, more].concat());

        let usual = run(&[]);
        assert!(usual.status == 0 && !usual.stderr.contains(self.symptom), "{usual:#?}");
        let found = explore_for_finding(racy.path(), &input, self.symptom);
        for threads in ["1", "3"] {
            assert_eq!(explore(racy.path(), &[&*input, &["--threads", threads]].concat()), found);
        }

        let schedule = ["--schedule", token(&found)];
        assert!(schedule[1].matches('-').count() <= 2, "{found:#?}");
        let replayed = run(&schedule);
        let message = found.stdout.lines().next().unwrap().trim_start_matches("error: ");
        assert!(replayed.stderr.contains(message), "{found:#?}{replayed:#?}");
        assert!(!replayed.stderr.contains("did not apply"), "{replayed:#?}");
        assert_eq!(run(&[&schedule[..], &["--threads", "3"]].concat()), replayed);
        let debugged = repl_in(racy.path(), &[&agents, &schedule[..]].concat(), ":run\n");
        assert!(has_properties || debugged.stderr.contains(message), "{debugged:#?}");
        assert!(debugged.stdout.starts_with(&replayed.stdout), "{debugged:#?}{replayed:#?}");

        let mended = explore(self.folder(true).path(), &input);
        assert!(mended.status == 0 && mended.stdout.contains("in 4000 schedules"), "{mended:#?}");
    }
}

macro_rules! races {
    ($($name:ident: $race:expr;)*) => {$(
        #[test]
        fn $name() {
            $race.check();
        }
    )*};
}

races! {
    a_lost_update: Race {
        files: &[
            ("bank.asl", "total(0).
                @set[atomic] +!set(N) <- -+total(N).
                @add[atomic] +!add(M) : total(N) <- -+total(N + M).
                !audit. +!audit <- .wait(.count(done[source(_)]) == 2); ?total(2)."),
            ("ana.asl", "!pay. +!pay <- .send(bank, askOne, total(_), total(N)); .send(bank, achieve, set(N + 1));
                .send(bank, tell, done)."),
            ("bob.asl", "!pay. +!pay <- .wait(5); .send(bank, askOne, total(_), total(N));
                .send(bank, achieve, set(N + 1)); .send(bank, tell, done)."),
        ],
        symptom: "`total(2)` does not follow",
        mends: &[("achieve, set(N + 1)", "achieve, add(1)")],
    };

    a_reply_that_overtakes: Race {
        files: &[
            ("ana.asl", "!go. +!go <- .send(near, achieve, quote); .send(far, achieve, quote);
                .wait(price(P)); P = 1."),
            ("near.asl", "+!quote <- .send(ana, tell, price(1))."),
            ("far.asl", "+!quote <- .print(thinking); .send(ana, tell, price(2))."),
        ],
        symptom: "a goal of ana failed",
        mends: &[(".wait(price(P))", ".wait(price(P)[source(near)])")],
    };

    a_deadlock_of_asks: Race {
        files: &[
            ("ana.asl", "age(30). !ask. @[atomic] +!ask <- .send(bob, askOne, age(_), A); .print(A)."),
            ("bob.asl", "age(40). !go. +!go <- .wait(2); !ask.
                @[atomic] +!ask <- .send(ana, askOne, age(_), A); .print(A)."),
        ],
        symptom: "waits for a reply",
        mends: &[("@[atomic]", "")],
    };

    a_late_bid: Race {
        files: &[
            ("seller.asl", "!sell. +!sell <- .broadcast(achieve, bid); .wait(500);
                .findall(P, bid(P), Bids); .max(Bids, 9)."),
            ("ana.asl", "+!bid <- .send(seller, tell, bid(5))."),
            ("bob.asl", "+!bid <- .send(seller, tell, bid(9))."),
        ],
        symptom: "a goal of seller failed",
        mends: &[(".wait(500)", ".wait(.count(bid(_)) == 2)")],
    };

    an_event_that_comes_before_its_wait: Race {
        files: &[
            ("ana.asl", "!go. +!go <- .send(bob, achieve, work); .wait({+ready}); .print(on)."),
            ("bob.asl", "+!work <- .print(working); .send(ana, tell, ready)."),
        ],
        symptom: "waits for the event `+ready`",
        mends: &[("{+ready}", "ready")],
    };

    a_goal_that_overtakes_its_data: Race {
        files: &[
            ("boss.asl", "!go. +!go <- .send(cook, tell, recipe(soup)); .send(waiter, achieve, order)."),
            ("waiter.asl", "+!order <- .send(cook, achieve, cook)."),
            ("cook.asl", "+!cook : recipe(R) <- .print(R)."),
        ],
        symptom: "no plan for `+!cook` applies",
        mends: &[(": recipe(R) <-", "<- .wait(recipe(R));")],
    };

    a_search_before_the_registration: Race {
        files: &[
            ("shop.asl", "!open. +!open <- .df_register(tea); .send(guest, tell, open)."),
            ("guest.asl", "!go. +!go <- .print(thirsty); .df_search(tea, [Shop]); .print(Shop)."),
        ],
        symptom: "a goal of guest failed",
        mends: &[(".print(thirsty)", ".wait(open)")],
    };

    a_check_and_an_act_that_come_apart: Race {
        files: &[
            ("shop.asl", "seats(1).
                +!book : seats(N) & N > 0 <- .print(booking); ?seats(M); -+seats(M - 1); M > 0.
                +!book <- .print(full)."),
            ("ana.asl", "!go. +!go <- .send(shop, achieve, book)."),
            ("bob.asl", "!go. +!go <- .wait(1); .send(shop, achieve, book)."),
        ],
        symptom: "a goal of shop failed",
        mends: &[("+!book : seats", "@[atomic] +!book : seats")],
    };

    a_message_to_an_agent_that_has_left: Race {
        files: &[
            ("log.asl", "+!close <- .wait(1); .kill_agent(log)."),
            ("boss.asl", "!go. +!go <- .send(clerk, achieve, work); .send(log, achieve, close)."),
            ("clerk.asl", "+!work <- .send(log, tell, entry)."),
        ],
        symptom: "there is no agent called log",
        mends: &[(".wait(1)", ".wait(entry)")],
    };

    two_holders_of_a_lock: Race {
        files: &[
            ("ana.asl", "!go. +!go <- .send(lock, askOne, taken, Taken);
                if (Taken == false) { .send(lock, tell, taken); +inside }."),
            ("bob.asl", "!go. +!go <- .wait(1); .send(lock, askOne, taken, Taken);
                if (Taken == false) { .send(lock, tell, taken); +inside }."),
            ("lock.asl", "@[atomic] +?try(false) : not taken <- +taken. +?try(true)."),
            ("properties.asl", "always(.count(.believes(_, inside)) <= 1)."),
        ],
        symptom: "a property does not hold after round",
        mends: &[("askOne, taken, Taken", "askOne, try(_), try(Taken)")],
    };

    an_order_that_is_never_served: Race {
        files: &[
            ("bar.asl", "+order(C) : not busy <- +busy; .print(pouring); .send(C, tell, drink); -busy."),
            ("ana.asl", "!go. +!go <- .send(bar, tell, order(ana))."),
            ("bob.asl", "!go. +!go <- .wait(3); .send(bar, tell, order(bob))."),
            ("properties.asl", "leads_to(.believes(bar, order(C)), .believes(C, drink))."),
        ],
        symptom: "has led to nothing, with C = ",
        mends: &[("+order(C) : not busy", "@[atomic] +order(C)")],
    };

    copies_that_end_up_different: Race {
        files: &[
            ("ana.asl", "!go. +!go <- .send([one, two], achieve, put(1))."),
            ("bob.asl", "!go. +!go <- .wait(1); .send([one, two], achieve, put(2))."),
            ("one.asl", "value(0). @[atomic] +!put(N) : value(Old) <- -+value(N)."),
            ("two.asl", "value(0). @[atomic] +!put(N) : value(Old) <- -+value(N)."),
            ("properties.asl", "agreed :- .believes(one, value(V)) & .believes(two, value(V)). at_end(agreed)."),
        ],
        symptom: "does not hold at the end",
        mends: &[("-+value(N)", "-+value(math.max(N, Old))")],
    };
}
