//! Undirected links between agents, and the usual random graphs.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Paged;
use crate::random::Random;

/// Agents are known by their ids.
#[derive(Clone, Default)]
pub(crate) struct Network {
    /// Invariant: each list is sorted, and each link is in the lists of both its ends.
    neighbours: Paged<SmallVec<[u32; 6]>>,
    links: usize,
}

/// How a network's first links are made. Its members are numbered from 0.
#[derive(Clone, Debug)]
pub(crate) enum Topology {
    /// Watts and Strogatz: a ring, whose links are each moved with the probability `rewire`.
    SmallWorld {
        degree: u32,
        rewire: f64,
    },
    /// Barabási and Albert: each newcomer makes `degree / 2` links, and prefers the well linked.
    ScaleFree {
        degree: u32,
    },
    /// Erdős and Rényi: a fixed number of links, between any pairs.
    Random {
        degree: f64,
    },
    Listed(Vec<(u32, u32)>),
}

impl Network {
    /// The degree must be below the number of members, or there may be no free pair to find.
    pub(crate) fn generate(topology: &Topology, members: &[u32], random: &mut Random) -> Network {
        let (mut network, count) = (Network::default(), members.len());
        match *topology {
            Topology::SmallWorld { degree, rewire } => {
                let ring = |reach| (0..count).map(move |at| (at, (at + reach) % count));
                let lattice = || (1..=degree as usize / 2).flat_map(ring);
                for (one, other) in lattice() {
                    network.link(members[one], members[other]);
                }
                for (one, other) in lattice() {
                    let one = members[one];
                    if random.unit() < rewire && network.neighbours(one).len() < count - 1 {
                        while !network.link(one, members[random.below(count)]) {}
                        network.unlink(one, members[other]);
                    }
                }
            }
            Topology::ScaleFree { degree } => {
                // An agent is here once for each of its links.
                let mut ends: Vec<u32> = Vec::new();
                let each = degree as usize / 2;
                for (at, &newcomer) in members.iter().enumerate() {
                    let earlier = ends.len();
                    while network.neighbours(newcomer).len() < each.min(at) {
                        let founder = (at <= each).then(|| members[random.below(at)]);
                        let other = founder.unwrap_or_else(|| ends[random.below(earlier)]);
                        if network.link(newcomer, other) {
                            ends.extend([newcomer, other]);
                        }
                    }
                }
            }
            Topology::Random { degree } => {
                while network.links < (count as f64 * degree / 2.0).round() as usize {
                    network.link(members[random.below(count)], members[random.below(count)]);
                }
            }
            Topology::Listed(ref links) => {
                for &(one, other) in links {
                    network.link(members[one as usize], members[other as usize]);
                }
            }
        }
        network
    }

    /// The number of links.
    pub(crate) fn size(&self) -> usize {
        self.links
    }

    #[inline]
    pub(crate) fn neighbours(&self, agent: u32) -> &[u32] {
        self.neighbours.get(agent).map_or(&[], |list| list)
    }

    /// The other agents that are at most `hops` links away, the nearest first.
    pub(crate) fn within(&self, agent: u32, hops: u32) -> Vec<u32> {
        let (mut found, mut seen, mut done) = (vec![agent], FxHashSet::from_iter([agent]), 0);
        for _ in 0..hops {
            let frontier = done..found.len();
            if frontier.is_empty() {
                break;
            }
            done = frontier.end;
            for at in frontier {
                found.extend(self.neighbours(found[at]).iter().filter(|next| seen.insert(**next)));
            }
        }
        found.split_off(1)
    }

    /// Each link once, with its lower end first.
    pub(crate) fn links(&self) -> impl Iterator<Item = (u32, u32)> {
        let ends =
            self.neighbours.iter().flat_map(|(one, all)| all.iter().map(move |it| (one, *it)));
        ends.filter(|(one, other)| one < other)
    }

    /// False if the two are the same agent, or were linked already.
    pub(crate) fn link(&mut self, one: u32, other: u32) -> bool {
        if one == other || self.neighbours(one).binary_search(&other).is_ok() {
            return false;
        }
        for (from, to) in [(one, other), (other, one)] {
            let list = self.neighbours.get_mut(from);
            list.insert(list.partition_point(|known| *known < to), to);
        }
        self.links += 1;
        true
    }

    pub(crate) fn unlink(&mut self, one: u32, other: u32) {
        for (from, to) in [(one, other), (other, one)] {
            let Ok(at) = self.neighbours(from).binary_search(&to) else { return };
            self.neighbours.get_mut(from).remove(at);
        }
        self.links -= 1;
    }

    /// Cuts all of an agent's links.
    pub(crate) fn isolate(&mut self, agent: u32) {
        while let Some(&other) = self.neighbours(agent).last() {
            self.unlink(agent, other);
        }
    }
}
