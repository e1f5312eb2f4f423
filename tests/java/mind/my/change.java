package my;

import jason.asSemantics.*;
import jason.asSyntax.*;

public class change extends DefaultInternalAction {
    @Override
    public Object execute(TransitionSystem ts, Unifier un, Term[] args) throws Exception {
        Agent agent = ts.getAg();
        agent.addBel(Literal.parseLiteral("told(1)"));
        agent.delBel(Literal.parseLiteral("n(2)"));
        agent.getBB().add(Literal.parseLiteral("quiet[source(self)]"));
        ts.getC().addAchvGoal(Literal.parseLiteral("greet(java)"), Intention.EmptyInt);
        return agent.believes(ASSyntax.parseFormula("told(1) & n(1) & not n(2)"), new Unifier());
    }
}
