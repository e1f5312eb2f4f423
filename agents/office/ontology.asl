// The office's rules. The agents know no procedure but what they read here.

class(clerk, agent).
class(citizen, agent).

// ---- A procedure is a list of steps. A step ends with a stamp of its name. ----

class(procedure).
instance(building_permit, procedure).  property(building_permit, steps, [application, payment, permit]).
instance(parking_card, procedure).     property(parking_card, steps, [application, card]).
instance(fine, procedure).             property(fine, steps, [payment]).

class(step).
instance(address, step).      property(address, seconds, 40).
instance(application, step).  property(application, seconds, 90).
instance(payment, step).      property(payment, seconds, 30).
instance(permit, step).       property(permit, seconds, 60).
instance(card, step).         property(card, seconds, 45).

// A clerk turns away a citizen who lacks one of these stamps.
relation(needs, step, step).
related(needs, application, address).
related(needs, permit, application).
related(needs, permit, payment).
related(needs, card, application).

// ---- The clerks ----

relation(handles, clerk, step).

property(clerk1, desk, desk1).  property(clerk1, pace, 1.5).
related(handles, clerk1, application).  related(handles, clerk1, permit).

property(clerk2, desk, desk2).  property(clerk2, pace, 1).
related(handles, clerk2, application).  related(handles, clerk2, address).  related(handles, clerk2, card).

property(clerk3, desk, desk3).  property(clerk3, pace, 0.8).
related(handles, clerk3, payment).  related(handles, clerk3, address).  related(handles, clerk3, card).
