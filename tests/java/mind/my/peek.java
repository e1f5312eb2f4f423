package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class peek extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        Agent other = jason.infra.local.RunLocalMAS.getRunner().getAg("bob").getTS().getAg();
        return other.believes((LogicalFormula) args[0], un);
    }
}
