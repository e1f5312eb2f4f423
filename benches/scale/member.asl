favourite(7).

+!question[source(Asker)] : favourite(F) <- .send(Asker, achieve, answer(F)).
