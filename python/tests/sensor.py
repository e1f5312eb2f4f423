"""A world whose threads push readings and finish actions."""

import threading

import tertulia
from tertulia import Term


class Sensor(tertulia.World):
    def connect(self, feed):
        self.feed, self.may_answer = feed, threading.Event()
        self.spawn(self.read)

    def spawn(self, work, *arguments):
        def run(source):
            with source:
                work(*arguments)

        threading.Thread(target=run, args=(self.feed.open_source(),), daemon=True).start()

    def read(self):
        for number in range(self.setup.settings["readings"]):
            self.feed.send(lambda context, number=number: context.signal(Term("reading", number)))

    def update(self, round, context):
        for action in round.actions:
            if action.name == "slow":
                self.spawn(self.answer, action)
            else:
                self.may_answer.set()
                context.succeed(action)

    def answer(self, action):
        self.may_answer.wait()
        self.feed.send(lambda context: context.succeed(action, "slow(late)"))


if __name__ == "__main__":
    tertulia.serve(Sensor)
