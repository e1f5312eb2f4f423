favourite(7).

+!question[source(Asker)] : favourite(F) <- +asked(Asker); .send(Asker, achieve, answer(F)).
