package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class box extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        if (args[0].isVar()) {
            return un.unifies(args[0], new ObjectTermImpl(new StringBuilder("box")));
        }
        StringBuilder box = (StringBuilder) ((ObjectTerm) args[0]).getObject();
        return un.unifies(args[1], ASSyntax.createNumber(box.append("!").length()));
    }
}
