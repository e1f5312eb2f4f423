//! What holds in every run, checked against the full story.

use std::collections::{BTreeMap, BTreeSet};

use tertulia::Random;

use super::Day;

fn random_settings(random: &mut Random, customers: usize) -> String {
    let mut pick = |choices: &'static str| {
        let choices: Vec<&str> = choices.split(' ').collect();
        choices[random.below(choices.len())]
    };
    let settings = [
        ("waiter", pick("coordinated social egalitarian self_interested reciprocal")),
        ("attitude", pick("indifference reciprocity altruism egoism")),
        ("waiters", pick("1 2 3 6 12")),
        ("sociability", pick("0 0.5 1")),
        ("chat_share", pick("0 0 0.1")),
        ("customer_sociability", pick("0 0.5 1 1")),
        ("waiter_friendship", pick("0 0.5 1")),
        ("customer_friends", pick("0 3 100")),
        ("order_gap", pick("0 2 30")),
        ("menu", pick("breakfast lunch")),
    ];
    let settings = settings.map(|(key, value)| format!("{key}={value} ")).concat();
    format!("{settings} customers={customers} story=full")
}

/// The bar as the story has told it so far.
#[derive(Default)]
struct Ledger<'a> {
    /// For each customer, what has happened to its order.
    orders: BTreeMap<&'a str, Vec<&'a str>>,
    owners: BTreeMap<&'a str, &'a str>,
    operators: BTreeMap<&'a str, &'a str>,
    /// What each waiter, dispenser and seating place holds.
    held: BTreeMap<&'a str, BTreeSet<&'a str>>,
    seats: BTreeMap<&'a str, &'a str>,
    passed: BTreeSet<&'a str>,
    balances: BTreeMap<&'a str, i64>,
}

impl<'a> Ledger<'a> {
    fn note(&mut self, customer: &'a str, event: &'a str) {
        self.orders.entry(customer).or_default().push(event);
    }

    fn put(&mut self, holder: &'a str, customer: &'a str, most: usize) {
        let held = self.held.entry(holder).or_default();
        assert!(held.insert(customer) && held.len() <= most, "{holder} holds {held:?}");
    }

    fn take(&mut self, holder: &'a str, customer: &'a str) {
        assert!(self.held.entry(holder).or_default().remove(customer));
    }

    fn read(&mut self, line: &'a str) {
        let words = line.split_whitespace().skip(2).map(|word| word.trim_end_matches(['.', ':']));
        match words.collect::<Vec<_>>()[..] {
            [waiter, "takes", "the", "order", "of", customer, _] => {
                self.owners.insert(customer, waiter);
                self.note(customer, "taken");
            }
            [owner, "passes", task, "to", helper] => {
                assert!(self.passed.insert(task), "{task} is passed twice");
                assert_eq!(self.owners[task.split([',', ')']).nth(1).unwrap()], owner);
                *self.balances.entry(helper).or_default() += 1;
                *self.balances.entry(owner).or_default() -= 1;
            }
            [waiter, "operates", machine] => {
                assert_eq!(self.operators.insert(machine, waiter), None)
            }
            [waiter, "leaves", machine] => assert_eq!(self.operators.remove(machine), Some(waiter)),
            [waiter, "loads", machine, "for", customer] => {
                assert_eq!(self.operators[machine], waiter);
                let large = ["juicer", "coffee_machine", "grill"].contains(&machine);
                self.put(machine, customer, if large { 4 } else { 2 });
                self.note(customer, "loaded");
            }
            [machine, "has", "made", .., customer] => self.take(machine, customer),
            [waiter, "picks", "up", .., customer] => self.put(waiter, customer, 2),
            [waiter, "serves", customer] => {
                self.take(waiter, customer);
                self.note(customer, "served");
            }
            [customer, "takes", "a", "place", "at", place] => {
                self.put(place, customer, if place == "bar" { 20 } else { 4 });
                self.seats.insert(customer, place);
            }
            [customer, "goes", "home"] => {
                self.take(self.seats[customer], customer);
                self.note(customer, "gone");
            }
            _ => {}
        }
    }
}

#[test]
fn every_run_keeps_the_rules_and_ends() {
    for seed in 0..24 {
        let mut random = Random::new(seed, "settings");
        let customers = 1 + random.below(36);
        let settings = random_settings(&mut random, customers);
        println!("seed {seed}: {settings}");
        let day = Day::new(seed, &settings);
        let (story, tables): (Vec<_>, Vec<_>) =
            day.run.stdout.lines().partition(|line| line.starts_with("[bar]"));
        let mut ledger = Ledger::default();
        story.iter().for_each(|line| ledger.read(line));

        assert_eq!((ledger.orders.len(), day.metric("served")), (customers, customers as f64));
        for (customer, events) in &ledger.orders {
            assert_eq!(events, &["taken", "loaded", "served", "gone"], "{customer}");
        }
        assert!(ledger.operators.is_empty() && ledger.held.values().all(BTreeSet::is_empty));

        // The table counts favours as they are done, and the story as they are asked.
        let mut sum = 0;
        for row in tables.iter().filter(|line| line.starts_with("waiter")) {
            let cells: Vec<&str> = row.split_whitespace().collect();
            let balance: i64 = cells[5].parse().unwrap();
            assert_eq!(balance, ledger.balances.remove(cells[0]).unwrap_or(0), "{row}");
            sum += balance;
        }
        assert_eq!((sum, ledger.balances.len()), (0, 0));
    }
}
