package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class naturals extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        return java.util.stream.IntStream.iterate(0, n -> n + 1).mapToObj(n -> {
            Unifier answer = un.clone();
            answer.unifies(args[0], ASSyntax.createNumber(n));
            return answer;
        }).iterator();
    }
}
