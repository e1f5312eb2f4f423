package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class same extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        return un.unifies(args[0], args[1]);
    }
}
