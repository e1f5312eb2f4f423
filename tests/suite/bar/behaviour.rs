//! The example as users meet it. benches/ holds the papers' criteria, over 30 seeds.

use super::Day;
use crate::support::run_with;

#[test]
fn the_default_run_is_a_short_story_and_a_table() {
    let day = Day::new(0, "");
    assert!(day.run.stdout.lines().count() < 45, "{}", day.run.stdout);
    for part in ["passes use(", "stops for a chat", "joins a friend", "Served 100 of 100"] {
        assert!(day.run.stdout.contains(part), "no `{part}` in {}", day.run.stdout);
    }
    assert_eq!(day.metric("served"), 100.0);
    assert_eq!(day.metric("tasks_per_second"), 200.0 / day.metric("duration"));
}

#[test]
fn each_kind_of_waiter_is_best_at_what_it_weighs_most() {
    let kinds = ["coordinated", "social", "egalitarian", "self_interested"];
    let days = kinds.map(|kind| Day::new(1, &format!("waiter={kind}")));
    let order = |metric: &str| {
        let mut order = [0, 1, 2, 3];
        order.sort_by(|a, b| days[*a].metric(metric).total_cmp(&days[*b].metric(metric)));
        order.map(|at| kinds[at])
    };
    assert!(matches!(order("tasks_per_second"), ["self_interested", _, _, "coordinated"]));
    assert!(matches!(order("chats_per_waiter"), ["self_interested", _, _, "social"]));
    assert!(days[2].metric("tasks_sd") < days[0].metric("tasks_sd"));
    assert_eq!(days[3].metric("favours_per_waiter"), 0.0);
}

#[test]
fn attitudes_change_the_favours() {
    let [egoism, indifference, altruism, reciprocity] =
        ["egoism", "indifference", "altruism", "reciprocity"]
            .map(|attitude| Day::new(1, &format!("attitude={attitude}")));
    let favours = |day: &Day| day.metric("favours_per_waiter");
    assert!(favours(&egoism) * 4.0 < favours(&indifference));
    assert!(favours(&indifference) < favours(&altruism));
    assert!(reciprocity.metric("balance_sd") < altruism.metric("balance_sd"));
}

#[test]
fn a_lone_waiter_takes_exactly_the_time_that_throughput_is_measured_against() {
    for gap in [0, 2, 90] {
        let settings = format!("waiters=1 customers=15 waiter=self_interested order_gap={gap}");
        assert_eq!(Day::new(3, &settings).metric("throughput"), 1.0, "{settings}");
    }
}

#[test]
fn a_bar_without_customers_has_figures_of_zero() {
    let day = Day::new(0, "customers=0");
    for name in ["served", "duration", "tasks_per_second", "tasks_sd", "mean_distance"] {
        assert_eq!(day.metric(name), 0.0, "{name}");
    }
}

#[test]
fn without_friends_nobody_chats_or_meets() {
    let day = Day::new(0, "waiter=social waiter_friendship=0 customer_friends=0 customers=40");
    let figures = ["served", "chats_per_waiter", "meetings"].map(|name| day.metric(name));
    assert_eq!(figures, [40.0, 0.0, 0.0]);
}

#[test]
fn bad_settings_are_named_before_the_run() {
    for (setting, message) in [
        ("waiters=-1", "`waiters` must be a whole number from 1 up, not `-1`"),
        ("customers=-5", "`customers` must be a whole number from 0 up"),
        ("waiter=socail", "did you mean `social`?"),
        ("sociability=2", "from 0 to 1"),
    ] {
        let run = run_with(&[], &["run", "--example", "bar", "--set", setting]);
        assert_eq!(run.status, 2, "{setting}");
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
}
