package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class strict extends DefaultInternalAction {
    @Override
    public int getMaxArgs() {
        return 0;
    }

    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        checkArguments(args);
        throw new jason.JasonException("no", ASSyntax.createAtom("my_error"));
    }
}
