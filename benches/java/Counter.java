import jason.asSyntax.ASSyntax;
import jason.asSyntax.Structure;
import jason.environment.Environment;

/** An environment that does little: `show(N)` makes the agent perceive `shown(N)`. */
public class Counter extends Environment {
    @Override
    public boolean executeAction(String agent, Structure action) {
        clearPercepts(agent);
        addPercept(agent, ASSyntax.createLiteral("shown", action.getTerm(0)));
        return true;
    }
}
