package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class recall extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        Agent agent = ts.getAg();
        ListTerm all = new ListTermImpl();
        var answers = ((LogicalFormula) args[1]).logicalConsequence(agent, un);
        while (answers.hasNext()) {
            all.add(args[0].capply(answers.next()));
        }
        return un.unifies(args[2], all);
    }
}
