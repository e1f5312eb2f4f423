package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class nap extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        Thread.sleep(100);
        return un.unifies(args[0], ASSyntax.createAtom("rested"));
    }
}
