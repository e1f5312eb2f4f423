//! The metrics from the papers, and the tables printed at the end of a run.

use super::Bar;
use super::plan::Plan;
use crate::Symbol;

/// The time that a lively bar spends socialising, as a fraction of the ideal working time.
const SOCIAL_SHARE: f64 = 0.35;

/// With more waiters than this, only totals are shown.
const MOST_ROWS: usize = 30;

/// What one waiter has done. Times are in seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub orders: usize,
    pub uses: usize,
    pub gives: usize,
    /// Tasks done for another waiter's order.
    pub helped: usize,
    /// Tasks of its own orders that others did.
    pub was_helped: usize,
    pub chats: usize,
    pub waiting: u64,
    pub using: u64,
    pub giving: u64,
    pub chatting: u64,
}

impl Record {
    fn tasks(&self) -> f64 {
        (self.uses + self.gives) as f64
    }

    fn balance(&self) -> f64 {
        self.helped as f64 - self.was_helped as f64
    }

    fn use_share(&self) -> f64 {
        ratio(self.using as f64, (self.using + self.giving) as f64)
    }
}

#[derive(Clone, Default)]
pub(super) struct Totals {
    pub arrived: usize,
    pub served: usize,
    /// Each order taken is a task, and so is each product made.
    pub tasks_arisen: usize,
    pub solo_duration: u64,
    pub last_service: u64,
    pub seconds_waited: f64,
    pub seated: usize,
    pub meetings: usize,
    pub metres: f64,
}

impl Totals {
    pub(super) fn new(plan: &Plan) -> Totals {
        Totals { solo_duration: plan.solo_duration(), ..Totals::default() }
    }

    pub(super) fn count_service(&mut self, second: u64, waited: u64) {
        self.served += 1;
        self.last_service = second;
        self.seconds_waited += waited as f64;
    }

    pub(super) fn count_seat(&mut self, metres: f64, with_friend: bool) {
        self.seated += 1;
        self.metres += metres;
        self.meetings += usize::from(with_friend);
    }
}

pub(super) struct Figure {
    pub name: &'static str,
    pub value: f64,
    /// For metrics in the final table: the number of decimals, and a description.
    shown: Option<(usize, &'static str)>,
}

/// 0 if the denominator is 0, as in an empty bar.
fn ratio(above: f64, below: f64) -> f64 {
    if below > 0.0 { above / below } else { 0.0 }
}

fn mean(records: &[Record], of: impl Fn(&Record) -> f64) -> f64 {
    ratio(records.iter().map(of).sum(), records.len() as f64)
}

/// The sample standard deviation.
fn spread(records: &[Record], of: impl Fn(&Record) -> f64) -> f64 {
    let centre = mean(records, &of);
    let squares = records.iter().map(|record| (of(record) - centre) * (of(record) - centre));
    ratio(squares.sum(), records.len() as f64 - 1.0).sqrt()
}

impl Bar {
    /// A task is a favour when the order is another waiter's.
    pub(super) fn count_task(&mut self, waiter: Symbol, owner: Option<Symbol>) {
        if let Some(owner) = owner.filter(|owner| *owner != waiter) {
            self.waiter_mut(waiter).record.helped += 1;
            self.waiter_mut(owner).record.was_helped += 1;
        }
    }

    fn records(&self, second: u64) -> Vec<Record> {
        let waiters = self.plan.waiters.iter();
        waiters.map(|skills| self.waiters[&skills.name].record_at(second)).collect()
    }

    pub(super) fn figures(&self, second: u64) -> Vec<Figure> {
        let (totals, all) = (&self.totals, &self.records(second));
        let (served, duration) = (totals.served as f64, totals.last_service as f64);
        let done = ratio(served, self.plan.visits.len() as f64);
        let throughput = ratio(done * totals.solo_duration as f64 / all.len() as f64, duration);
        let tasks_per_second = ratio(all.iter().map(Record::tasks).sum(), duration);
        let (chats, favours) = (mean(all, |r| r.chats as f64), mean(all, |r| r.helped as f64));
        let (tasks_sd, balance_sd) = (spread(all, Record::tasks), spread(all, Record::balance));
        let wait = ratio(totals.seconds_waited, served);
        let distance = ratio(totals.metres, totals.seated as f64);
        let shown = |name, value, decimals, meaning| Figure {
            name,
            value,
            shown: Some((decimals, meaning)),
        };
        let hidden = |name, value| Figure { name, value, shown: None };
        vec![
            shown("served", served, 0, "customers served"),
            shown("duration", duration, 0, "seconds until the last of them was"),
            shown("mean_wait", wait, 0, "seconds that a customer waited"),
            shown("tasks_per_second", tasks_per_second, 3, "products made or given"),
            shown("tasks_sd", tasks_sd, 2, "how unevenly the waiters shared them"),
            shown("favours_per_waiter", favours, 1, "tasks done for another waiter"),
            shown("balance_sd", balance_sd, 2, "how unevenly favours were returned"),
            shown("chats_per_waiter", chats, 1, "stops for a chat with a friend"),
            shown("meetings", totals.meetings as f64, 0, "customers who joined a friend's table"),
            shown("mean_distance", distance, 2, "metres from the counter to a seat"),
            hidden("throughput", throughput),
            hidden("animation", throughput * (1.0 + SOCIAL_SHARE)),
            hidden("use_share_sd", spread(all, Record::use_share)),
            hidden("wait_time", mean(all, |record| record.waiting as f64)),
            hidden("use_time", mean(all, |record| record.using as f64)),
            hidden("give_time", mean(all, |record| record.giving as f64)),
            hidden("chat_time", mean(all, |record| record.chatting as f64)),
        ]
    }

    pub(super) fn tables(&self, second: u64) -> String {
        let mut lines = vec![String::new()];
        if self.plan.waiters.len() <= MOST_ROWS {
            lines.extend(self.waiters_table(second));
            lines.push(String::new());
        }
        lines.extend(self.figures(second).into_iter().filter_map(
            |Figure { name, value, shown }| {
                shown.map(|(decimals, meaning)| {
                    format!("{name:<18} {value:>7.decimals$}  {meaning}")
                })
            },
        ));
        lines.join("\n")
    }

    fn waiters_table(&self, second: u64) -> Vec<String> {
        type Column = (&'static str, fn(&Record) -> f64);
        const COLUMNS: [Column; 10] = [
            ("orders", |record| record.orders as f64),
            ("made", |record| record.uses as f64),
            ("given", |record| record.gives as f64),
            ("favours", |record| record.helped as f64),
            ("balance", Record::balance),
            ("chats", |record| record.chats as f64),
            ("queue s", |record| record.waiting as f64),
            ("use s", |record| record.using as f64),
            ("give s", |record| record.giving as f64),
            ("chat s", |record| record.chatting as f64),
        ];
        let names = || self.plan.waiters.iter().map(|skills| skills.name.as_str());
        let width = names().map(|name| name.chars().count()).max().unwrap_or_default();
        let heading = COLUMNS.map(|(title, _)| format!("  {title}")).concat();
        let rows = names().zip(self.records(second)).map(|(name, record)| {
            let cells = COLUMNS.map(|(title, of)| format!("  {:>1$}", of(&record), title.len()));
            format!("{name:width$}{}", cells.concat())
        });
        std::iter::once(format!("{:width$}{heading}", "")).chain(rows).collect()
    }
}
