// The agents miner1, miner2 and so on are instances of `miner` by their names.

class(miner, agent).
class(boss, agent).

instance(west_boss, boss).
instance(east_boss, boss).

// The columns of the map that each boss looks after.
property(west_boss, columns, [0, 9]).
property(east_boss, columns, [10, 20]).

task(fetch, [slot(digger, miner)]).
