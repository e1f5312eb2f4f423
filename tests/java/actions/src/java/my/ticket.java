package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class ticket extends DefaultInternalAction {
    private int issued;

    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        return un.unifies(args[0], ASSyntax.createString(ts.getAgArch().getAgName() + ++issued));
    }
}
