"""A world that uses every method, in this process or as a program."""

import tertulia
from tertulia import Term

ODD_TEXT = 'a "b"\\\n\té'


class PostOffice(tertulia.World):
    percepts = ("open", "queue/1", "stamp/1", "bell/1")
    actions = ("post/2", "weigh/2", "hire", "sack/1", "shut")
    internal_actions = ("office.rate/2",)

    def __init__(self, setup):
        super().__init__(setup)
        self.posted, self.finished = [], 0

    def start(self, context):
        print("the office opens")
        context.add_percept("open")
        context.set_timer("5s", Term("ring", ODD_TEXT))
        context.set_timer(1, "never")
        context.cancel_timer("never")
        context.wake_when_idle()

    def update(self, round, context):
        if round.joined or round.left or round.idle or round.cancelled:
            names = [it.name for it in round.cancelled]
            context.print(f"{round.joined} {round.left} {round.idle} {names}")
        for tag in round.timers:
            context.signal(Term("bell", tag.args[0] == ODD_TEXT), agent="ana")
            context.remove_percept("open")
        for action in round.actions:
            self.perform(action, context)
        for action in round.deferred:
            self.posted.append(action.args[0])
            context.set_percepts("stamp", [Term("stamp", it) for it in self.posted], action.agent)
            context.say(action.agent, "posted")
            context.succeed(action)
        context.set_percept(Term("queue", len(self.posted)))

    def perform(self, action, context):
        match action.term:
            case Term("post", [_, delay]):
                context.defer(action, delay)
            case Term("weigh", [str(letter), None]):
                grams = self.setup.random.randint(1, self.setup.settings["heaviest"])
                context.succeed(action, Term("weigh", letter, grams))
            case Term("hire"):
                context.create_agent("clerk", "clerk.asl", beliefs=["desk(2)"], goals=["work"])
                context.succeed(action)
            case Term("sack", [name]):
                context.remove_agent(name)
                context.succeed(action)
            case Term("shut"):
                context.stop()
            case _:
                context.fail(action, "not a letter")

    def query(self, agent, call, now):
        if call.args[0] == "moon":
            raise tertulia.Failure("too far")
        return [Term("office.rate", tertulia.Atom("home"), 1), "office.rate(abroad, 2.5)"]

    def delivers(self, sender, receiver, now):
        return sender != "clerk"

    def metrics(self, now):
        return {"posted": len(self.posted), "undefined": float("nan")}

    def scene(self):
        yield {"put": {"id": "ana", "object": {"shape": "person"}}}
        if not self.posted:
            yield {"put": {"id": "letter", "object": {"position": [1, 2]}}}
            yield {"link": {"from": "ana", "to": "letter", "kind": "holds"}}

    def report(self, now):
        return f"{len(self.posted)} posted"

    def finish(self):
        self.finished += 1


if __name__ == "__main__":
    tertulia.serve(PostOffice)
